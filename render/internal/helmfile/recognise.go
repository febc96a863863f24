package helmfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const templateSuffix = ".gotmpl"

// hasFileName reports whether a file is named as YAML, or as a template of YAML.
func hasFileName(path string) bool {
	extension := filepath.Ext(path)
	return extension == ".yaml" || extension == ".yml" || extension == templateSuffix
}

// recognises reports whether a file is a helmfile. It goes by the top-level keys, since a template cannot be parsed until it
// has been run. Other files have a list of releases too, so one with an unusual name must also look as if it installs charts.
func recognises(path, text string) bool {
	mentions := func(key string) bool { return strings.Contains(text, key) }
	if !hasFileName(path) || !mentions("releases") && !mentions("helmfiles") && !mentions("bases") {
		return false
	}
	keys := topLevelKeys(text)
	has := func(key string) bool { return slices.Contains(keys, key) }
	if has("apiVersion") || has("kind") {
		return false
	}
	if strings.HasPrefix(strings.ToLower(filepath.Base(path)), "helmfile") {
		return has("releases") || has("helmfiles") || has("bases")
	}
	if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(stateKeys(), key) }) {
		return false
	}
	return has("helmfiles") || has("releases") && (has("bases") || chartKey().MatchString(text))
}

// stateKeys are the top-level keys that helmfile accepts.
func stateKeys() []string {
	return strings.Fields("apiVersions bases chart commonLabels context defaultInherit environments helmBinary helmDefaults helmfiles " +
		"hooks kubeContext kubeVersion kustomizeBinary llm lockFilePath missingFileHandler missingFileHandlerConfig namespace " +
		"releases repositories templates values")
}

var (
	chartKey    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s{,]["']?(chart|inherit)["']?:\s`) })
	topLevelKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?([A-Za-z_][\w.-]*)["']? *:(\s|$)`) })
)

// keyOfLine returns the top-level key that a line starts with, or "".
func keyOfLine(line string) string {
	if line == "" || line[0] == ' ' {
		return ""
	}
	match := topLevelKey().FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	return match[1]
}

func topLevelKeys(text string) []string {
	var keys []string
	for line := range strings.Lines(text) {
		if key := keyOfLine(line); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// onlySections returns text with all but the given top-level keys overwritten by spaces, so that no position changes.
func onlySections(text string, keys []string) string {
	var kept strings.Builder
	keeping := false
	for line := range strings.Lines(text) {
		if key := keyOfLine(line); key != "" {
			keeping = slices.Contains(keys, key)
		}
		if !keeping {
			content := strings.TrimSuffix(line, "\n")
			line = strings.Repeat(" ", len(content)) + line[len(content):]
		}
		kept.WriteString(line)
	}
	return kept.String()
}
