package values

import (
	"encoding/json"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
)

// Flags are the values of Helm's --set flags, each in that flag's syntax.
type Flags struct {
	JSON, Typed, String, File, Literal []string
	// ReadFile reads a file that File names.
	ReadFile func(name string) ([]byte, error)
}

// ApplyTo sets the flags' values in t. Like Helm, it takes the kinds of flag in a fixed order, whatever their order on the
// command line. Helm's own values.Options is not used, because it would fetch a file that is named by a URL.
func (f Flags) ApplyTo(t map[string]any) error {
	readFile := func(name []rune) (any, error) {
		data, err := f.ReadFile(string(name))
		return string(data), err
	}
	for _, kind := range []struct {
		flag        string
		assignments []string
		apply       func(string, table) error
	}{
		{"--set-json", f.JSON, applyJSON},
		{"--set", f.Typed, strvals.ParseInto},
		{"--set-string", f.String, strvals.ParseIntoString},
		{"--set-file", f.File, func(assignment string, t table) error { return strvals.ParseIntoFile(assignment, t, readFile) }},
		{"--set-literal", f.Literal, strvals.ParseLiteralInto},
	} {
		for _, assignment := range kind.assignments {
			if err := kind.apply(assignment, t); err != nil {
				return fmt.Errorf("%s %s: %w", kind.flag, assignment, err)
			}
		}
	}
	return nil
}

// applyJSON takes key=JSON, or as Helm 4 does, a whole JSON object.
func applyJSON(assignment string, t table) error {
	if !strings.HasPrefix(strings.TrimSpace(assignment), "{") {
		return strvals.ParseJSON(assignment, t)
	}
	var object table
	if err := json.Unmarshal([]byte(assignment), &object); err != nil {
		return err
	}
	override(t, object)
	return nil
}
