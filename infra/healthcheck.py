"""The container's health check: exits with an error unless Mulu is ready."""

import http.client
import sys

connection = http.client.HTTPConnection("127.0.0.1", 8090, timeout=8)
connection.request("GET", "/health/ready")
sys.exit(connection.getresponse().status != 200)
