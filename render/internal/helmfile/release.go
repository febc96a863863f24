package helmfile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A release is an entry of releases in one environment. It can also stand for a helmfile that could not be read, and then
// has no spec.
type release struct {
	scope
	kind, name, namespace string
	// context is the kubeContext that the release goes to, if any.
	context string
	at      manifest.Span
	// spec is the entry with the templates that it inherits, and settings is the helmfile that holds it.
	spec, settings tracing.Value
	// isUndecided is set if it is not known whether, or as what, the release is installed.
	isUndecided bool
	// seemsOff is set if the values at hand do not install it, and only a file that is missing could.
	seemsOff bool
	err      error
	// inherited counts the uses of templates so far.
	inherited int
	// stateFiles are the files that were read for the helmfile, before any for the release.
	stateFiles []string
}

// addReleases adds the releases of a helmfile that are installed in the environment.
func (d *deployment) addReleases(s scope, n nesting, settings tracing.Value) {
	type identity struct{ context, namespace, name string }
	seen := map[identity]*release{}
	for _, entry := range settings.Items("releases") {
		if s.overLimit() {
			return
		}
		if len(d.releases) >= maxReleases {
			*s.loads = maxLoads + 1 // nothing more is read
			d.addUnread(s.branch(), n.file, limitError{failure(entry.Span(), "it has more than the limit of %d releases", maxReleases)})
			return
		}
		r := &release{scope: s, kind: "Release", name: entry.Text("name"), at: entry.Span("name"), settings: settings}
		r.reading, r.stateFiles = s.branch(), s.files
		installed, err := r.resolve(entry, n.selectors)
		r.err = err
		if !installed && err == nil {
			continue
		}
		id := identity{r.context, r.namespace, r.name}
		if earlier := seen[id]; earlier != nil && err == nil && !r.isUndecided {
			earlier.err = cmp.Or(earlier.err, failure(r.at, "helmfile refuses two releases of one name in one namespace; rename one"))
			continue
		}
		if !r.seemsOff {
			seen[id] = r
		}
		d.releases = append(d.releases, r)
	}
}

// resolve works out what an entry of releases is. It reports false if the release is not installed in this environment.
func (r *release) resolve(entry tracing.Value, selectors []string) (installed bool, err error) {
	if !entry.IsMap() {
		return false, r.wrongType(entry, "an entry of releases must be a map with a name and a chart")
	}
	r.spec, err = r.inherit(entry, r.defaultTemplates(entry), nil)
	if err != nil {
		return false, err
	}
	r.hasPrepareHook = r.hasPrepareHook || hasPrepareHook(r.spec)
	r.context = cmp.Or(r.settings.Text("kubeContext"), r.spec.Text("kubeContext"), r.settings.Text("helmDefaults", "kubeContext"),
		r.environment.context)
	if _, unknown := template.FindUnknown(r.context); unknown {
		r.context = "" // the release then goes with the others of its environment
	}
	if err := r.expandIdentity(); err != nil {
		return false, err
	}
	if !matchesAny(selectors, r.labels(true)) {
		return false, nil
	}
	return r.isInstalled()
}

// defaultTemplates returns the entries of defaultInherit that a release does not inherit by itself.
func (r *release) defaultTemplates(entry tracing.Value) []tracing.Value {
	names := r.settings.Items("defaultInherit")
	if r.settings.Text("defaultInherit") != "" {
		names = []tracing.Value{r.settings.Field("defaultInherit")}
	}
	var inherited []tracing.Value
	for _, name := range names {
		if !slices.ContainsFunc(inherits(entry), func(own tracing.Value) bool { return own.Text("template") == name.Text() }) {
			inherited = append(inherited, tracing.Value{}.With(name, "template"))
		}
	}
	return inherited
}

// inherits returns the entries of a release's inherit, which may be written as one entry.
func inherits(spec tracing.Value) []tracing.Value {
	if spec.Field("inherit").IsMap() {
		return []tracing.Value{spec.Field("inherit")}
	}
	return spec.Items("inherit")
}

// maxInherited bounds the templates that go into one release, counting each use.
const maxInherited = 200

// inherit returns a release or a template laid over the templates that it inherits. chain names those that led to it.
func (r *release) inherit(spec tracing.Value, defaults []tracing.Value, chain []string) (tracing.Value, error) {
	var below tracing.Value
	for _, entry := range slices.Concat(defaults, inherits(spec)) {
		name := entry.Text("template")
		path := append(slices.Clip(chain), name)
		r.inherited++
		switch {
		case name == "":
			continue
		case slices.Contains(chain, name):
			return spec, limitError{failure(entry.Span("template"), "these templates inherit each other in a cycle: %s",
				strings.Join(path, " → "))}
		case r.inherited > maxInherited:
			return spec, limitError{failure(r.at, "it inherits more than the limit of %d templates", maxInherited)}
		case r.settings.Field("templates", name).Node == nil:
			return spec, failure(entry.Span("template"), "there is no template %q under templates", name)
		}
		inherited, err := r.inherit(r.settings.Field("templates", name), nil, path)
		if err != nil {
			return spec, err
		}
		for _, key := range texts(entry.Items("except")) {
			inherited = inherited.With(tracing.Value{}, key)
		}
		below = mergeSettings(below, inherited.With(tracing.Value{}, "inherit"), listsAppend)
	}
	return mergeSettings(below, spec, listsAppend), nil
}

// expandIdentity expands the fields that say what the release is. They may refer to each other, so helmfile expands them again
// until nothing changes, up to six times.
func (r *release) expandIdentity() error {
	written := r.spec
	for range 6 {
		r.builtins = r.releaseBuiltins()
		next := written
		for _, key := range []string{"name", "namespace", "chart", "version", "labels"} {
			expanded, err := r.expandAll(written.Field(key))
			if err != nil {
				return err
			}
			if expanded.Node != written.Field(key).Node {
				next = next.With(expanded, key)
			}
		}
		isSettled := next.Node == r.spec.Node || next.JSON() == r.spec.JSON()
		r.spec = next
		if isSettled {
			return r.settleIdentity()
		}
	}
	return failure(r.at, "its name, namespace, chart and labels refer to each other without end")
}

func (r *release) settleIdentity() error {
	namespace := r.spec.Field("namespace")
	if r.settings.Text("namespace") != "" {
		namespace = r.settings.Field("namespace")
	}
	name, hasName := r.settle(r.spec.Field("name"))
	r.namespace, _ = r.settle(namespace)
	r.name, r.namespace, r.isUndecided = strings.TrimSpace(name), strings.TrimSpace(r.namespace), !hasName
	if r.name == "" {
		return failure(r.at, "a release needs a name")
	}
	r.builtins = r.releaseBuiltins()
	return nil
}

// releaseBuiltins returns what the templates of a release are given beside the environment.
func (r *release) releaseBuiltins() map[string]any {
	text := func(key string) string { return template.WithDefaults(strings.TrimSpace(r.spec.Text(key))) }
	return map[string]any{
		"KubeContext": r.settings.Text("kubeContext"), "Namespace": r.settings.Text("namespace"), "Chart": r.settings.Text("chart"),
		"Release": map[string]any{
			"Name": text("name"), "Namespace": cmp.Or(r.namespace, text("namespace")), "Chart": text("chart"),
			"ChartVersion": text("version"), "Labels": r.labels(false),
			"KubeContext": cmp.Or(r.spec.Text("kubeContext"), r.settings.Text("helmDefaults", "kubeContext")),
		},
	}
}

// labels returns the release's labels, with those that helmfile adds for selectors if builtin is set.
func (r *release) labels(builtin bool) map[string]string {
	labels := map[string]string{}
	for _, set := range []tracing.Value{r.spec.Field("labels"), r.settings.Field("commonLabels")} {
		for key, value := range set.Fields() {
			labels[key] = value.Text()
		}
	}
	if builtin {
		maps.Copy(labels, map[string]string{"name": r.name, "namespace": r.namespace, "chart": path.Base(r.spec.Text("chart"))})
	}
	return labels
}

// matchesAny reports whether labels meet all the terms of one selector, such as tier=web,name!=cache. No selector matches all.
func matchesAny(selectors []string, labels map[string]string) bool {
	fails := func(term string) bool {
		if key, value, negated := strings.Cut(term, "!="); negated {
			return labels[key] == value
		}
		key, value, _ := strings.Cut(term, "=")
		return labels[key] != value
	}
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), fails)
	})
}

// isInstalled reports whether neither installed nor condition turns the release off.
func (r *release) isInstalled() (bool, error) {
	installed := r.spec.Field("installed")
	if !r.spec.Field("installedTemplate").IsNull() {
		installed = r.spec.Field("installedTemplate")
	}
	holds, err := r.flag(installed)
	if !holds && err == nil && r.mayRestOnMissingValues(installed) {
		holds, r.isUndecided, r.seemsOff = true, true, true
	}
	if !holds || err != nil {
		return false, err
	}
	if !r.spec.Field("conditionTemplate").IsNull() {
		return r.flag(r.spec.Field("conditionTemplate"))
	}
	return r.condition(r.spec.Field("condition"))
}

// mayRestOnMissingValues reports whether a template has worked a field out of state values that lack a file which helmfile needs,
// as in installed: {{ .Values | get "web.enabled" false }}.
func (r *release) mayRestOnMissingValues(field tracing.Value) bool {
	if !r.environment.lacksNeededFile {
		return false
	}
	at := field.Span()
	text, _ := r.read(tree.Join(r.tree.Dir, at.File)) // it has been read before
	lines := strings.Split(text, "\n")
	return at.Line >= 1 && at.Line <= len(lines) && isTemplate(lines[at.Line-1]) && strings.Contains(lines[at.Line-1], "Values")
}

// flag reads a field that is true, false, or a template of either. One that is absent or unknown counts as true.
func (r *release) flag(field tracing.Value) (bool, error) {
	if field.IsNull() {
		return true, nil
	}
	gaps := len(r.gaps)
	expanded, err := r.expand(field)
	if err != nil {
		return false, err
	}
	if unknown, ok := template.FindUnknown(expanded.Text()); ok {
		r.lack(field.Span(), "%s", unknown)
	}
	if len(r.gaps) > gaps {
		r.isUndecided = true
		return true, nil
	}
	switch text := strings.TrimSpace(expanded.Text()); strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off", "":
		return false, nil
	default:
		return false, failure(field.Span(), "this is %.80q; it must be true or false", text)
	}
}

// condition reads a field that names a state value, such as web.enabled.
func (r *release) condition(field tracing.Value) (bool, error) {
	text := field.Text()
	_, hasPlaceholder := template.FindUnknown(text)
	if hasPlaceholder || text == "" || strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return r.flag(field.Derive(cmp.Or(text, "true")))
	}
	keys := strings.Split(text, ".")
	if keys[len(keys)-1] != "enabled" {
		return false, failure(field.Span(), "the condition is %.80q; it must end in .enabled", text)
	}
	values := r.environment.merged()
	enabled := values.Field(keys...)
	_, unknown := template.FindUnknown(enabled.Text())
	switch {
	case unknown:
		return r.flag(enabled)
	case enabled.IsNull() && r.environment.incomplete:
		r.isUndecided = true
		return true, nil
	case len(keys) > 1 && !values.Field(keys[:len(keys)-1]...).IsMap():
		r.lackCommandLine(field.Span())
		return false, failure(field.Span(), "the condition is %s, but the environment %s has no map %s", text, r.environmentName,
			strings.TrimSuffix(text, ".enabled"))
	}
	return enabled.JSON() == "true", nil
}
