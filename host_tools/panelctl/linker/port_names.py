"""Names that MicroPython itself uses, on modules and on objects. Firmware that has one keeps it."""

# These are in the ROM of every port, so they take no heap. Any that the firmware leaves unused
# can stand in for one of its own.
IN_ROM = """
ARRAY AUTO BFINT16 BFINT32 BFINT8 BFUINT16 BFUINT32 BFUINT8 BF_LEN BF_POS BIG_ENDIAN BytesIO
CERT_NONE CERT_OPTIONAL CERT_REQUIRED CancelledError DeflateIO EACCES EADDRINUSE EAGAIN EALREADY
EBADF ECONNABORTED ECONNREFUSED ECONNRESET EEXIST EHOSTUNREACH EINPROGRESS EINVAL EIO EISDIR ENOBUFS
ENODEV ENOENT ENOMEM ENOTCONN EOPNOTSUPP EPERM ETIMEDOUT Event FLOAT32 FLOAT64 FrameBuffer
FrameBuffer1 GS2_HMSB GS4_HMSB GS8 GZIP IOBase IOQueue LITTLE_ENDIAN Lock LockType MBEDTLS_VERSION
MONO_HLSB MONO_HMSB MONO_VLSB MVLSB NATIVE OrderedDict POLLERR POLLHUP POLLIN POLLOUT
PROTOCOL_DTLS_CLIENT PROTOCOL_DTLS_SERVER PROTOCOL_TLS_CLIENT PROTOCOL_TLS_SERVER PTR RGB565 RingIO
SSLContext Server Signal Stream StreamReader StreamWriter StringIO Task TaskQueue ThreadSafeFlag
UINT UINT64 ULONG ULONGLONG USHORT VOID VfsFat VfsLfs2 ViperTypeError ZLIB a2b_base64 abs_tol aclose
acos acosh acquire addressof allocate_lock append appendleft argv asin asinh atan atan2 atanh
awritestr b2a_base64 backlog blit bound_method bytearray_at byteorder bytes_at calcsize
call_exception_handler ceil center chdir choice clear closure collect copy copysign coro crc32
create_task cur_task current_task decode default_exception_handler degrees deleter deque dict_view
digest disable discard drain dump dumps ellipse enable encode encrypt endswith erf erfc errorcode
exc exc_type execfile expm1 extend fabs fill fill_rect floor fmod frexp from_bytes fromhex fromkeys
funcs get_ciphers get_event_loop get_exception_handler get_extra_info get_ident getcwd getrandbits
getter getvalue gmtime heap_lock heap_unlock heapify heappop heappush hline ilistdir imag
implementation insert intersection intersection_update is_set isalpha isclose isdigit isdisjoint
isenabled isfinite isinf islower isnan isspace issubset issuperset isupper join kbd_intr keepends
ldexp lgamma libc_ver load load_cert_chain load_verify_locations loads localtime log10 log2
lookahead lstrip main_task match maxsize md5 mem16 mem32 mem8 mem_alloc mem_free mem_info mkdir mkfs
mktime modf modules namedtuple new_event_loop opcode open_connection opt_level out_buf pack_into
path peername pend_throw ph_key phase pixel polar poll poly popitem popleft print_exception ps1 ps2
python_compiler qstr_info queue_read queue_write radians randint randrange readexactly readline
rel_tol release remove rename replace return_exceptions reverse rfind rindex rmdir rpartition rsplit
rstrip run_forever run_until_complete runq_len schedule scroll search seed seek sep set_ciphers
set_exception_handler setdefault setter sgen sha1 sha256 sizeof sleep sleep_ms sleep_us sort
splitlines sqrt stack_size stack_use start_new_thread start_server startswith stat statvfs stderr
stdin stdout stream_awrite struct sub symmetric_difference symmetric_difference_update tau tell
threshold ticks_add ticks_cpu ticks_diff ticks_ms ticks_us time_ns time_pulse_us to_bytes trunc
umount unhexlify uniform union unlink unpack_from urandom version_info vline wait_closed wait_for
wait_for_ms wait_io_event waiter waitq_len wrap_socket
""".split()  # noqa: SIM905

OTHERS = """
start
abs accept active add aes all any args array atexit atten auth bin bind bitstream_channel
bitstream_rmt block bool buffer bytearray bytes cafile callable cb channel check_msg chr cipher
classmethod client_id clock clock_div close commit compile complex config connect const context cos
cosh count datetime decrypt deinit delattr dict difference difference_update dir divmod do_handshake
drive duty duty_ns duty_u16 e enumerate erase_key errno eval exc_info exec executable exit exp
factorial feed fileno filter find float flush format freq frozenset gamma get get_blob get_i32
get_next_update getattr getenv getpeercert globals group hasattr hash help hex hexlify id ifconfig
index inf init input int ioctl ipconfig ipoll isconnected isinstance issubclass items iter keepalive
keys len line list listdir listen load_binary locals locked log loop_count lower lw_msg lw_qos
lw_retain lw_topic makefile map mark_app_valid_cancel_rollback max mem_current mem_peak mem_total
memory memoryview min modify mount nan native next object oct off open ord pack partition phases pi
pid ping platform pop port pow print property protocol pswd ptr publish pull putenv random range
read read_u16 read_uv readblocks readfrom readfrom_into readfrom_mem readfrom_mem_into readinto real
rect recv recv_into recvfrom register repr reversed round run scan self send sendall sendbreak
sendto server server_hostname server_side set set_blob set_boot set_callback set_i32 set_last_will
set_wakeup_period setattr setblocking setsockopt settimeout shift sin sinh slice sock sorted
source_freq split ssid ssl ssl_params staticmethod status stop str strip subscribe sum super system
tan tanh text throw time toggle tuple txdone type uint unpack unregister unsetenv unsubscribe update
upper user value values verify_mode version viper wait_done wait_msg width write write_pulses
write_readinto writeblocks writeto writeto_mem writevto zip
""".split()  # noqa: SIM905
