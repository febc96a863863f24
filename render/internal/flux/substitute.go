package flux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// substituteKey is the label or annotation with which an object opts out of substitution.
const substituteKey = kustomizeGroup + "/substitute"

// substituteAll returns the objects with their variables replaced. One that Flux would fail on is reported and left out.
func (v *variables) substituteAll(objects []*manifest.Object, log *unitlog.Log) []*manifest.Object {
	if !v.isActive {
		return objects
	}
	var result []*manifest.Object
	room := v.limits.FileBytes
	for _, object := range objects {
		if !needsSubstitution(object) {
			result = append(result, object)
			continue
		}
		substituted, err := v.substitute(object, &room)
		if err != nil {
			log.Fail(v.blame(object), "%s: Flux cannot substitute the variables in %s/%s: %v", v.owner, object.Kind, object.Name, err)
		} else {
			result = append(result, substituted)
		}
		if room < 0 {
			break
		}
	}
	return result
}

func needsSubstitution(object *manifest.Object) bool {
	metadata := object.Lookup("metadata")
	optsOut := func(section string) bool { return yamlfile.String(metadata, section, substituteKey) == "disabled" }
	if optsOut("labels") || optsOut("annotations") {
		return false
	}
	// A definition's schemas are large, and a variable in one of their descriptions changes no verdict.
	if object.Kind == crd.Kind {
		return hasDollar(metadata) || hasDollar(object.Lookup("spec", "conversion"))
	}
	return hasDollar(object.Node())
}

// hasDollar reports whether a key or a string holds a variable or an escaped dollar sign.
func hasDollar(node *yaml.Node) bool {
	return node != nil && (hasVariable(node.Value) || strings.Contains(node.Value, "$$") || slices.ContainsFunc(node.Content, hasDollar))
}

// substitute does what Flux does: it prints the object as YAML, replaces the variables in that text, and parses the result.
// So the quotes that the author wrote are gone by then, and "${COUNT}" becomes a number. room is the bytes that it may produce.
func (v *variables) substitute(object *manifest.Object, room *int64) (*manifest.Object, error) {
	printed, err := sigsyaml.JSONToYAML(yamlfile.AppendJSON(nil, object.Node()))
	if err != nil {
		return nil, err
	}
	text, err := v.expand(string(printed), room)
	if err != nil {
		return nil, err
	}
	objects, problems := manifest.Read(object.File, text, v.limits)
	for _, problem := range problems {
		if problem.Rule == manifest.RenderFailed {
			line := strings.Split(text, "\n")[min(max(problem.At.Line-1, 0), strings.Count(text, "\n"))]
			if object.Kind == "Secret" {
				return nil, fmt.Errorf("with their values, %s", problem.Message)
			}
			return nil, fmt.Errorf("with their values, %s, at %.80q", problem.Message, strings.TrimSpace(line))
		}
	}
	if len(objects) != 1 {
		return nil, fmt.Errorf("with their values, it becomes %d objects", len(objects))
	}
	return objects[0].TracedBy(substituted{tracing.OfObject(object), v}), nil
}

// maxUses bounds the variables in one object. envsubst's parser recurses for each.
const maxUses = 20_000

// simpleUse matches a use of a variable that holds no other: the name, and what is to be done with its value.
var simpleUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{#?(\w+)([^${}]*)\}`) })

// expand replaces the variables in a text. One that is not known stays, as ${NAME}.
func (v *variables) expand(text string, room *int64) (string, error) {
	if uses := strings.Count(text, "${"); uses > maxUses {
		return "", fmt.Errorf("it uses variables %d times, and the limit is %d", uses, maxUses)
	}
	takesDefault := func(name string) bool {
		return v.absentAreOptional && slices.ContainsFunc([]string{":=", ":-", "="}, func(operator string) bool {
			return strings.Contains(text, "${"+name+operator)
		})
	}
	isUnknown := map[string]bool{}
	for _, name := range variablesIn(text) {
		v.uses[name]++
		_, isKnown := v.known[name]
		if _, isDecided := isUnknown[name]; isKnown || isDecided {
			continue
		}
		if v.unknown[name] == "" && v.absent != "" && !takesDefault(name) {
			v.unknown[name] = v.absent
		}
		isUnknown[name] = v.unknown[name] != ""
	}
	// What is made from an unknown value, such as its first three letters, is unknown too.
	text = simpleUse().ReplaceAllStringFunc(text, func(use string) string {
		if name := simpleUse().FindStringSubmatch(use)[1]; isUnknown[name] {
			return "${" + name + "}"
		}
		return use
	})
	valueOf := func(name string) (string, bool) {
		if isUnknown[name] {
			return "${" + name + "}", true
		}
		return strings.ReplaceAll(v.known[name].Text(), "\n", ""), true
	}
	parsed, err := parse.Parse(text)
	if err != nil {
		return "", fmt.Errorf("%w; write $${ for a ${ that is no variable, or annotate the object with %s: disabled", err, substituteKey)
	}
	cost := v.cost(parsed.Root)
	if cost > float64(*room) {
		*room = -1
		limit := yamlfile.Size(v.limits.FileBytes)
		return "", fmt.Errorf("their values make the Kustomization's objects larger than the limit of %s", limit)
	}
	*room -= int64(cost)
	return evaluate(text, valueOf)
}

// evaluate is envsubst.Eval, which panics on some offsets, with the panic as an error.
func evaluate(text string, valueOf func(name string) (string, bool)) (result string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return envsubst.Eval(text, valueOf)
}

// cost returns an upper bound on the bytes that envsubst produces, or compares, for a node. A float cannot overflow.
func (v *variables) cost(node parse.Node) float64 {
	total := 0.0
	switch node := node.(type) {
	case *parse.TextNode:
		total = float64(len(node.Value))
	case *parse.ListNode:
		for _, item := range node.Nodes {
			total += v.cost(item)
		}
	case *parse.FuncNode:
		for _, argument := range node.Args {
			total += v.cost(argument)
		}
		length := float64(len(v.known[node.Param].Text()) + len(node.Param))
		switch node.Name {
		case "//": // each character may be replaced
			total *= length
		case "#", "##", "%", "%%": // each prefix is matched against the pattern
			total += length * length * (total + 1) / 1000
		}
		total += length
	}
	return total
}

// blame returns the line of an object on which substitution most likely failed: the first string that envsubst cannot parse,
// or else the last that has a variable.
func (v *variables) blame(object *manifest.Object) manifest.Span {
	var broken, last manifest.Path
	tracing.EachString(object.Node(), func(path manifest.Path, node *yaml.Node) {
		if !hasVariable(node.Value) || broken != nil {
			return
		}
		last = path
		if strings.Count(node.Value, "${") > maxUses {
			broken = path
		} else if _, err := parse.Parse(node.Value); err != nil {
			broken = path
		}
	})
	return object.Locate(last).Span
}
