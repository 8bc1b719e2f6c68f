"""How answers come back: in returned files, or to the server and its database."""
