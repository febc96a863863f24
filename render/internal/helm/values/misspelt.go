package values

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
)

// A vocabulary is what a chart's templates and defaults say about the keys that it reads.
type vocabulary struct {
	// names has each word that a template could read a key by: the name in .name, and in "name".
	names map[string]bool
	// whole has the keys that a template may print or pass on with all below. It names them in full with nothing after them,
	// and does more than test them.
	whole map[string]bool
	// children has the names of the known keys below each key.
	children map[string][]string
}

func keyName(key []string) string { return strings.Join(key, "\x00") }

func (s *Stack) vocabulary() *vocabulary {
	v := &vocabulary{names: map[string]bool{}, whole: map[string]bool{}, children: map[string][]string{}}
	v.add(s.Root, nil)
	for _, key := range s.Root.knownKeys(nil) {
		for depth := range key {
			parent := keyName(key[:depth])
			if !slices.Contains(v.children[parent], key[depth]) {
				v.children[parent] = append(v.children[parent], key[depth])
			}
		}
	}
	return v
}

func (v *vocabulary) add(c *Chart, prefix []string) {
	endsName := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	for _, source := range c.Templates {
		text := source.Text
		for i := range len(text) {
			if text[i] != '.' && text[i] != '"' {
				continue
			}
			if length := strings.IndexFunc(text[i+1:], endsName); length > 0 {
				v.names[text[i+1:i+1+length]] = true
			}
		}
		for _, match := range namedKey().FindAllStringSubmatch(withoutTests(text), -1) {
			v.whole[keyName(slices.Concat(prefix, strings.Split(match[1], ".")))] = true
		}
	}
	for _, sub := range c.Subcharts {
		if sub.IsLibrary() { // it is handed its parent's values
			v.add(sub, prefix)
		} else {
			v.add(sub, slices.Concat(prefix, []string{sub.Name}))
		}
	}
}

// The patterns of withoutTests.
var (
	// plainTest matches an action that gives no name to the value that it tests, other than the dot of a with.
	plainTest  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(if|else if|with)(\s+(and|or|not|\$?\.[\w.]+))+$`) })
	opensBlock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(if|with|range|define|block)\b`) })
	bareDot    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s(=|])\.($|[\s)|])`) })
)

// withoutTests returns the actions of a template that name a value, less each if and with that only tests it. A with does
// more than that if its block uses the dot itself, as toYaml . does.
func withoutTests(text string) string {
	var actions, kept []string
	for _, after := range strings.Split(text, "{{")[1:] {
		action, _, _ := strings.Cut(after, "}}")
		actions = append(actions, strings.Trim(action, "- \t\r\n"))
	}
	for i, a := range actions {
		if !strings.Contains(a, ".Values.") {
			continue
		}
		if !plainTest().MatchString(a) || strings.HasPrefix(a, "with") && usesDot(actions[i+1:]) {
			kept = append(kept, a)
		}
	}
	return strings.Join(kept, "\n")
}

// usesDot reports whether any action uses the dot itself, up to the end of the block that the actions start in.
func usesDot(actions []string) bool {
	depth := 0
	for _, a := range actions {
		switch {
		case bareDot().MatchString(a):
			return true
		case opensBlock().MatchString(a):
			depth++
		case a == "end" && depth == 0:
			return false
		case a == "end":
			depth--
		}
	}
	return true
}

// neverReads reports whether no template can read a key: none has its name, and none takes a parent of it as a whole.
// That a render does not read it is not enough, since that may depend on other values.
func (v *vocabulary) neverReads(key []string) bool {
	for depth := 1; depth < len(key); depth++ {
		if v.whole[keyName(key[:depth])] {
			return false
		}
	}
	return !v.names[key[len(key)-1]]
}

// meantSibling returns the known key beside an unknown one that differs from it by case or by a keystroke or two.
func (v *vocabulary) meantSibling(key []string) ([]string, bool) {
	parent, name := key[:len(key)-1], key[len(key)-1]
	siblings := slices.DeleteFunc(slices.Clone(v.children[keyName(parent)]), func(sibling string) bool { return !v.names[sibling] })
	nearest, _ := suggest.Nearest(name, siblings)
	// Short names, and those that differ in a digit, are more often different things: ipv4 and ipv6.
	const shortest, long = 4, 10
	distance := suggest.Distance(strings.ToLower(name), strings.ToLower(nearest))
	alike := distance == 0 || distance == 1 && len(name) >= shortest || distance == 2 && len(name) >= long
	sameDigits := strings.Map(keepDigit, name) == strings.Map(keepDigit, nearest)
	return slices.Concat(parent, []string{nearest}), nearest != "" && nearest != name && alike && sameDigits
}

func keepDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return r
	}
	return -1
}

// isRolloutBound reports whether a key has a name that people copy from Kubernetes into a chart's strategy or budget.
func isRolloutBound(name string) bool {
	return slices.Contains([]string{"rollingUpdate", "maxUnavailable", "maxSurge", "minAvailable"}, name)
}

// hasDefault reports whether a chart's values.yaml has a key.
func (s *Stack) hasDefault(key []string) bool {
	return slices.ContainsFunc(s.places(key), func(p Place) bool { return p.layer.owner != nil })
}

// A position is where a node is written.
type position struct{ line, column int }

// countUses adds to uses how often a layer holds each value. One that is written under a YAML anchor is held once more
// for each alias.
func countUses(node *yaml.Node, uses map[position]int) {
	for _, value := range yamlfile.Fields(node) {
		if value.Line > 0 {
			uses[position{value.Line, value.Column}]++
		}
		countUses(value, uses)
	}
	for _, item := range yamlfile.Items(node) {
		countUses(item, uses)
	}
}

// isAliased reports whether a value, or any within it, is also used through an alias.
func isAliased(node *yaml.Node, uses map[position]int) bool {
	for _, value := range yamlfile.Fields(node) {
		if isAliased(value, uses) {
			return true
		}
	}
	return uses[position{node.Line, node.Column}] > 1
}
