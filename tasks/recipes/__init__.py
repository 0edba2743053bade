"""One module for each upstream project: a request becomes steps."""
