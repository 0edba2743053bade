"""The ABI table and the compilers for each ABI."""
