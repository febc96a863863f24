package objectdiff

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// hidden stands in for a secret value.
const hidden = "(hidden)"

// shortestSecret is the length below which a Secret's value is not looked for elsewhere: "true" or "5432" would hide too much.
const shortestSecret = 6

// Secrets has the values of some Secrets, so that they are hidden wherever else they appear, such as in a chart's values.
type Secrets struct {
	values   []string
	replacer *strings.Replacer
}

// SecretsOf collects the values of the Secrets among some objects, both as they are written and decoded.
func SecretsOf(objects []*manifest.Object) *Secrets {
	var values []string
	for _, object := range objects {
		if object.Kind != "Secret" {
			continue
		}
		for _, value := range yamlfile.Fields(object.Lookup("stringData")) {
			values = append(values, value.Value, base64.StdEncoding.EncodeToString([]byte(value.Value)))
		}
		for _, value := range yamlfile.Fields(object.Lookup("data")) {
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // a value that is not base64 is hidden as it is written
			values = append(values, value.Value, string(decoded))
		}
	}
	// The longest goes first, so that a value which holds another is hidden whole.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s := &Secrets{}
	var pairs []string
	for _, value := range slices.Compact(values) {
		if trimmed := strings.TrimSpace(value); len(trimmed) >= shortestSecret {
			s.values = append(s.values, trimmed)
			pairs = append(pairs, trimmed, hidden)
		}
	}
	s.replacer = strings.NewReplacer(pairs...)
	return s
}

// hidesWhole reports whether no part of the text at a path may be shown, because redact would not recognise that part.
func (s *Secrets) hidesWhole(path, text string) bool {
	text = strings.TrimSpace(text)
	isChartValue := strings.Contains(strings.ToLower(path), "values") || strings.Contains(path, "helm.parameters")
	return len(text) >= shortestSecret && slices.ContainsFunc(s.values, func(value string) bool {
		// A file would be compared line by line, or key by key.
		holdsFile := (strings.Contains(value, "\n") || strings.HasPrefix(value, "{")) && strings.Contains(text, value)
		// A chart may build a Secret from its values, as it builds a connection string from a password.
		return holdsFile || isChartValue && strings.Contains(value, text)
	})
}

// secretWord matches the end of a name under which people keep a secret value. secretName and tokenFile name no value.
const secretWord = `(?:password|passwd|passphrase|_pass|_pwd|secret|token|credentials?|` +
	`(?:api|access|secret|private|encryption|license)[-_.]?key(?:_base)?)`

var (
	secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWord + `$`) })
	// secretInText matches name=value or name: value, the password of a URL, and a private key.
	secretInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + secretWord + `["']?[ \t]*[:=][ \t]*)\S.*|(://[^/:@\s]*:)[^/@\s]+(@)|` +
			`(-----BEGIN [A-Z ]*PRIVATE KEY-----)(?s:.*)`)
	})
)

func (s *Secrets) redact(text string) string {
	return secretInText().ReplaceAllString(s.replacer.Replace(text), "${1}${2}${4}"+hidden+"${3}")
}

// holdsSecret reports whether the value of a key of a map must not be shown.
func holdsSecret(parent *yaml.Node, key string) bool {
	value := yamlfile.Lookup(parent, key)
	switch {
	case value == nil:
		return false
	case key == "data":
		return yamlfile.String(parent, "kind") == "Secret"
	case key == "stringData", key == "kubectl.kubernetes.io/last-applied-configuration", strings.Contains(value.Value, "PRIVATE KEY-----"):
		return true
	case key == "value": // of an environment variable, or of a parameter of an Application
		key = nameOf(parent)
	}
	isText := value.Kind == yaml.ScalarNode && value.Tag != yaml.NodeTagBool
	return isText && secretName().MatchString(key) && !strings.HasPrefix(strings.ToLower(key), "existing")
}

// followsSecretFlag reports whether an argument comes after a flag such as --password.
func followsSecretFlag(arguments []*yaml.Node, i int) bool {
	flag := itemAt(arguments, i-1)
	return flag != nil && strings.HasPrefix(flag.Value, "-") && secretName().MatchString(flag.Value)
}
