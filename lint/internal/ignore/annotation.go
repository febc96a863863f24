package ignore

import (
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

const (
	annotationKey       = "speclint/ignore"
	containerKeyPrefix  = "ignore-container.speclint/"
	kubeLinterKeyPrefix = "ignore-check.kube-linter.io/"
	kubeLinterAllKey    = "kube-linter.io/ignore-all"
)

// AllChecks stands for every check of kube-linter.
const AllChecks = ""

// An Annotation silences rules for the object that has it.
type Annotation struct {
	// Rules are those of a speclint/ignore annotation.
	Rules []string
	// Container, if set, limits the annotation to the findings in the container of that name.
	Container string
	// KubeLinter marks one of kube-linter's annotations, which names Check in place of Rules.
	KubeLinter bool
	Check      string
	Path       manifest.Path
}

// Annotations returns the ignore annotations of an object. Those of its pod template count too, since many charts
// let their users set no others.
func Annotations(object *manifest.Object) []Annotation {
	var found []Annotation
	for _, path := range []manifest.Path{
		{"metadata", "annotations"},
		{"spec", "template", "metadata", "annotations"},
		{"spec", "jobTemplate", "spec", "template", "metadata", "annotations"},
	} {
		for keyNode, value := range yamlfile.Fields(object.Lookup(path...)) {
			key := keyNode.Value
			if key == annotationKey {
				found = append(found, Annotation{Rules: annotationRules(value.Value), Path: path.Field(key)})
			} else if name, ok := strings.CutPrefix(key, containerKeyPrefix); ok && name != "" {
				found = append(found, Annotation{Rules: annotationRules(value.Value), Container: name, Path: path.Field(key)})
			} else if check, ok := strings.CutPrefix(key, kubeLinterKeyPrefix); ok && check != AllChecks {
				found = append(found, Annotation{KubeLinter: true, Check: check, Path: path.Field(key)})
			} else if key == kubeLinterAllKey {
				found = append(found, Annotation{KubeLinter: true, Check: AllChecks, Path: path.Field(key)})
			}
		}
	}
	return found
}

// annotationRules reads a value whose lines are each like a comment's text: rules, then a reason.
func annotationRules(value string) []string {
	var rules []string
	for directive := range strings.Lines(value) {
		rules = append(rules, ruleList(strings.Fields(directive))...)
	}
	return rules
}

// ContainerAt returns the name of the container that a field of an object lies in, or "".
func ContainerAt(object *manifest.Object, field manifest.Path) string {
	for i := range max(0, len(field)-1) {
		if slices.Contains([]string{"containers", "initContainers", "ephemeralContainers"}, field[i]) {
			return yamlfile.String(object.Lookup(field[:i+2]...), "name")
		}
	}
	return ""
}
