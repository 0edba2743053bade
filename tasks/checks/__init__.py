"""What a finished binary must look like."""
