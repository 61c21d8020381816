"""Real boards: their files, their firmware bundle and their serial port."""
