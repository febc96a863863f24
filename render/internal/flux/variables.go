package flux

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	// owner names the Kustomization in messages.
	owner  string
	limits manifest.Limits
	// isActive is false if Flux substitutes nothing, and so leaves even ${NAME:=default} as it is.
	isActive bool
	known    map[string]tracing.Value
	unknown  unknownVariables
	// absent says where a variable that is not known may be set, if a ConfigMap or a Secret is not at hand. If all of those
	// are optional, a variable with a default takes that.
	absent            string
	absentAreOptional bool
	// inline is postBuild.substitute, which may be absent.
	inline tracing.Value
	// uses counts how often the objects use each variable.
	uses map[string]int
}

// unknownVariables says, for each variable that is left as ${NAME}, why its value is not known.
type unknownVariables map[string]string

var (
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[_[:alpha:]]\w*$`) })
	// variableUse matches the start of a use of a variable: the dollar signs, of which a pair is an escape, and the name.
	variableUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\$+)\{#?(\w+)`) })
)

// variablesIn returns the names of the variables that a text uses, in order.
func variablesIn(text string) []string {
	if !hasVariable(text) {
		return nil
	}
	var names []string
	for _, match := range variableUse().FindAllStringSubmatch(text, -1) {
		if len(match[1])%2 == 1 {
			names = append(names, match[2])
		}
	}
	return names
}

// unknownAbove returns the variables that the Kustomizations above a release have left in what they deploy.
func (r *release) unknownAbove() unknownVariables {
	all := unknownVariables{}
	for above := r.Parent(); above != nil; above = above.Parent() {
		stored, _ := r.frontEnd.unknowns.Load(above)
		if unknown, ok := stored.(unknownVariables); ok {
			maps.Copy(all, unknown)
		}
	}
	return all
}

// loadVariables reads substituteFrom in order, and then substitute, which overrides them.
func (r *release) loadVariables() *variables {
	postBuild := r.spec.Field("postBuild")
	v := &variables{
		owner: r.String(), limits: manifest.Limits(yamlfile.Limits(r.Tree.Limits).OrDefaults()),
		known: map[string]tracing.Value{}, unknown: r.unknownAbove(),
		inline: postBuild.Field("substitute"), isActive: postBuild.Text("substituteStrategy") == "Always", uses: map[string]int{},
	}
	set := func(name string, value tracing.Value, from string) {
		v.isActive = true
		delete(v.known, name)
		switch {
		case isEncrypted(value.Text()):
			v.unknown[name] = "is encrypted in " + from
		case strings.HasPrefix(name, "sops_"): // SOPS keeps its own settings among the keys of an encrypted .env file
		case !variableName().MatchString(name):
			r.Fail(value.Span(), "Flux refuses the variable name %q in %s; use only letters, digits and _", name, from)
		default:
			v.known[name] = value
		}
	}
	var required, optional []string
	for _, entry := range postBuild.Items("substituteFrom") {
		ref := referenceIn(entry, r.Namespace)
		object := r.find(ref)
		switch {
		case object.IsNull() && entry.Bool("optional") && !r.isMadeByController(ref):
			optional = append(optional, ref.String())
		case object.IsNull():
			required = append(required, ref.String())
		}
		entries := entriesOf(object)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			set(name, entries[name], ref.String())
		}
	}
	for name, value := range v.inline.Fields() {
		set(name, value, "postBuild.substitute")
	}
	if absent := slices.Concat(required, optional); len(absent) > 0 {
		v.absent = fmt.Sprintf("may be set in %s, which is not among what is linted", strings.Join(absent, " or "))
		v.absentAreOptional, v.isActive = len(required) == 0 && v.isActive, true
	}
	if v.absentAreOptional {
		r.Assume("The optional %s, which is not among what is linted, does not override a variable of %s.",
			strings.Join(optional, " or "), r)
	}
	return v
}

// An unknownUse is the first place at which some variables that are not known stand.
type unknownUse struct {
	at    manifest.Span
	names []string
}

// add records the unknown variables in a value.
func (u *unknownUse) add(value tracing.Value, unknown unknownVariables) {
	if len(unknown) == 0 {
		return
	}
	tracing.EachString(value.Node, func(path manifest.Path, node *yaml.Node) {
		for _, name := range variablesIn(node.Value) {
			if unknown[name] != "" && !slices.Contains(u.names, name) {
				u.names = append(u.names, name)
				if u.at.File == "" {
					u.at = value.Span(path...)
				}
			}
		}
	})
}

// describe returns words that can follow "is rendered without".
func (u *unknownUse) describe(unknown unknownVariables) string {
	text := fmt.Sprintf("the value of ${%s}, which %s", u.names[0], unknown[u.names[0]])
	if others := u.names[1:]; len(others) > 0 {
		text += "; also unknown: ${" + strings.Join(others, "}, ${") + "}"
	}
	return text
}

// noteUnknownVariables lists a Kustomization as not wholly checked if its objects hold a variable that is not known. A release
// among them says so for itself, and no check reads the data of a ConfigMap or a Secret.
func (r *release) noteUnknownVariables(objects []*manifest.Object, unknown unknownVariables, log *unitlog.Log) {
	var use unknownUse
	for _, object := range objects {
		switch {
		case len(unknown) == 0, is(object, helmGroup, "HelmRelease"), is(object, kustomizeGroup, "Kustomization"):
		case object.Kind == "ConfigMap", object.Kind == "Secret", object.Kind == crd.Kind:
			use.add(metadataOf(object), unknown)
		default:
			use.add(tracing.OfObject(object), unknown)
		}
	}
	if len(use.names) > 0 {
		log.LeaveOut(use.at, "%s is rendered without %s", r, use.describe(unknown))
	}
}

// metadataOf returns an object's metadata, without parsing the schemas that it has if it is a CustomResourceDefinition.
func metadataOf(object *manifest.Object) tracing.Value {
	metadata := tracing.Value{Tracer: object}.Field("metadata")
	metadata.Node = object.Lookup("metadata")
	return metadata
}
