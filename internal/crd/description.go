package crd

import "strings"

// WithoutDescriptions returns the text of a schema, in YAML's block style, less its descriptions. A property that is
// itself called description is kept, and so is whatever lies in a default, an enum or an example.
func WithoutDescriptions(schema string) string {
	var kept strings.Builder
	for rest := schema; rest != ""; {
		line, indent := firstLine(rest)
		rest = rest[len(line):]
		key, value, _ := strings.Cut(line[max(indent, 0):], ":")
		value = strings.TrimSpace(value)
		switch {
		case key == "description" && value != "" && !strings.ContainsAny(value[:1], "{#&*"):
			rest = rest[blockLength(rest, indent):]
			// The key stays, since it may be all that keeps the mapping above it from being null.
			kept.WriteString(line[:indent] + "description: ''\n")
		case key == "default", key == "enum", key == "example", strings.HasPrefix(value, "|"), strings.HasPrefix(value, ">"):
			length := blockLength(rest, indent)
			kept.WriteString(line + rest[:length])
			rest = rest[length:]
		default:
			kept.WriteString(line)
		}
	}
	return kept.String()
}
