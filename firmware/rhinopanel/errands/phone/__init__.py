"""What a phone talks to during set-up: a page, a name server, and the vendor's app exchange."""
