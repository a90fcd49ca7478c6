"""What people see in a browser: the report, and the server with its page and API."""
