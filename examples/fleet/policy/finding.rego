package main

# Starts a message with the line that gave the field. A default has no line.
finding(sources, field, message) := sprintf("%s:%d: %s: %s", [sources[field].file, sources[field].line, input.cluster, message]) if {
	sources[field]
} else := sprintf("%s: %s, by default", [input.cluster, message])
