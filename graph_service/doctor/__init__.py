"""What this machine lacks, and how to mend it. Nothing here starts a server, downloads or writes."""
