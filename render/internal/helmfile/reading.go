package helmfile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// These bound what one helmfile can multiply into.
const (
	maxEnvironments = 500
	maxLoads        = 5000 // of helmfiles and bases, for one environment
	maxReleases     = 5000 // for one environment
)

// A reader holds what is shared among all the helmfiles of a run. It is safe for concurrent use.
type reader struct {
	ctx  context.Context
	run  *deploy.Run
	tree *tree.Tree

	texts     parallel.Memo[string, fileText]
	documents parallel.Memo[yamlfile.Chunk, parsedChunk]
}

// A reading is the work on one helmfile or one release, in one environment. It collects what that depends on.
type reading struct {
	*reader
	environmentName string
	// budget and loads are shared by all that the top helmfile leads to.
	budget *template.Budget
	loads  *int

	// files are those that were read or looked for, and watches the patterns that were tried.
	files      []string
	watches    []deploy.Watch
	duplicates []yamlfile.Duplicate
	gaps       []gap
	// lacksReleases is set if a base is not at hand, so that there may be releases of which nothing is known.
	lacksReleases  bool
	hasPrepareHook bool
}

// A gap is something that helmfile would use and speclint does not have.
type gap struct {
	at manifest.Span
	// what can follow the word "without".
	what string
	// missing is set if it can be pulled.
	missing manifest.Remote
	// optional is set if helmfile would do without it too. A release that lacks nothing else is checked, on that assumption.
	optional bool
}

func (r *reader) newReading(environmentName string) *reading {
	limits := r.run.Charts.Limits.OrDefaults()
	return &reading{reader: r, environmentName: environmentName, budget: template.NewBudget(limits.Output, limits.Time), loads: new(int)}
}

// branch returns a reading that starts with all that r depends on, and adds nothing to r.
func (r *reading) branch() *reading {
	branch := *r
	branch.files, branch.watches = slices.Clip(r.files), slices.Clip(r.watches)
	branch.duplicates, branch.gaps = slices.Clip(r.duplicates), slices.Clip(r.gaps)
	return &branch
}

func (r *reading) lack(at manifest.Span, format string, args ...any) {
	r.gaps = append(r.gaps, gap{at: at, what: fmt.Sprintf(format, args...)})
}

// lackIf is lack for something that may be optional.
func (r *reading) lackIf(optional bool, at manifest.Span, format string, args ...any) {
	r.gaps = append(r.gaps, gap{at: at, what: fmt.Sprintf(format, args...), optional: optional})
}

// findRemote returns the checkout that the configuration maps a remote to, or the place that it was pulled to.
func (r *reader) findRemote(remote manifest.Remote) (string, bool) {
	for _, source := range r.run.Sources {
		if remote.Kind == manifest.RemoteGit && deploy.SameRepository(source.URL, remote.URL) {
			return r.tree.Open(source.Path).Root, true
		}
	}
	return r.tree.FindPulled(remote)
}

// A deployment is what `helmfile --file FILE --environment NAME apply` would install.
type deployment struct {
	file, environmentName string
	// declared is set if the helmfile lists the environment.
	declared bool
	releases []*release
	// nested are the other helmfiles that it installs. included are the files that those and it read in any other way.
	nested, included []string
	// onlyPartOf is a helmfile that names this one and does not seem to include it.
	onlyPartOf string
}

// environmentNames returns the environments that a helmfile declares, or the default one if it declares none.
func (r *reader) environmentNames(file string) []string {
	names := r.environmentsSeenFrom(file, defaultEnvironment)
	// A template may show its other environments only when one of them is asked for.
	if slices.Equal(names, []string{defaultEnvironment}) {
		const unheardOf = "any-other-environment"
		for _, name := range r.environmentsSeenFrom(file, unheardOf) {
			if name != defaultEnvironment && !strings.Contains(name, unheardOf) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return []string{defaultEnvironment}
	}
	return names
}

// environmentsSeenFrom returns the environments that a helmfile declares when it is read for the named one.
func (r *reader) environmentsSeenFrom(file, environmentName string) (names []string) {
	// Whatever is wrong with the file shows again when it is read for each environment.
	found, _ := r.newReading(environmentName).loadState(r.topLoad(file, environment{incomplete: true}))
	for name := range found.settings.Field("environments").Fields() {
		names = append(names, name)
	}
	return names
}

func (r *reader) topLoad(file string, inherited environment) load {
	at := manifest.Span{File: r.tree.Rel(file), Line: 1, Column: 1}
	return load{file: file, dir: filepath.Dir(file), at: at, inherited: inherited}
}

// deployments reads a helmfile for each of its environments. A panic becomes a failure of that helmfile.
func (r *reader) deployments(file string) (all []*deployment) {
	fail := func(format string, args ...any) []*deployment {
		d := &deployment{file: file, environmentName: defaultEnvironment}
		d.addUnread(r.newReading(defaultEnvironment), file, failure(r.topLoad(file, environment{}).at, format, args...))
		return []*deployment{d}
	}
	defer func() {
		if cause := recover(); cause != nil {
			all = fail("speclint crashed while reading this, which is a bug in speclint: %v", cause)
		}
	}()
	names := r.environmentNames(file)
	if len(names) > maxEnvironments {
		return fail("it declares %d environments, and the limit is %d", len(names), maxEnvironments)
	}
	for _, name := range names {
		d := &deployment{file: file, environmentName: name, declared: name != defaultEnvironment}
		d.visit(r.newReading(name), nesting{load: r.topLoad(file, environment{})})
		all = append(all, d)
		if d.isOverLimit() { // each further environment would take as long to fail
			break
		}
	}
	dropSwitchedOff(all)
	return all
}

// dropSwitchedOff drops a release that seems to be off if the values at hand install it elsewhere. Its switch is then kept in
// the repository, and not in a file that is missing.
func dropSwitchedOff(all []*deployment) {
	isOn := map[[2]string]bool{}
	for _, d := range all {
		for _, r := range d.releases {
			id := [2]string{r.namespace, r.name}
			isOn[id] = isOn[id] || !r.seemsOff
		}
	}
	for _, d := range all {
		d.releases = slices.DeleteFunc(d.releases, func(r *release) bool { return r.seemsOff && isOn[[2]string{r.namespace, r.name}] })
	}
}

func (d *deployment) isOverLimit() bool {
	return slices.ContainsFunc(d.releases, func(r *release) bool { return r.overLimit() })
}

// A nesting is a helmfile with what the helmfiles above it pass down.
type nesting struct {
	load
	// above are those helmfiles, the top one first.
	above     []string
	selectors []string
	// inheritedSettings are those that the parent's entry lists under inherits.
	inheritedSettings tracing.Value
}

// visit adds the releases of a helmfile, after those of the helmfiles that it lists.
func (d *deployment) visit(r *reading, n nesting) {
	before := len(r.files)
	loaded, err := r.loadState(n.load)
	d.included = append(d.included, slices.DeleteFunc(slices.Clone(r.files[before:]), func(file string) bool { return file == n.file })...)
	if errors.Is(err, errOtherEnvironment) {
		return
	}
	if len(n.above) == 0 {
		d.declared = d.declared || loaded.settings.Field("environments", d.environmentName).Node != nil
	} else {
		d.nested = append(d.nested, n.file)
	}
	if err != nil || r.lacksReleases {
		d.addUnread(r.branch(), n.file, err)
	}
	if err != nil {
		return
	}
	r.lacksReleases = false
	loaded.settings = mergeSettings(n.inheritedSettings, loaded.settings, listsAppend)
	s := scope{reading: r, dir: n.dir, environment: loaded.environment}
	for _, entry := range loaded.settings.Items("helmfiles") {
		if !r.overLimit() {
			d.visitEntry(s, n, loaded.settings, entry)
		}
	}
	d.addReleases(s, n, loaded.settings)
}

// visitEntry visits the helmfiles that one entry of helmfiles names. s and parent are those of the helmfile with the entry.
func (d *deployment) visitEntry(s scope, parent nesting, settings, entry tracing.Value) {
	s.reading = s.branch()
	path := entry
	if entry.IsMap() {
		path = entry.Field("path")
	}
	child, err := s.nest(parent, settings, entry)
	var matches []string
	known := false
	if err == nil {
		matches, known, err = s.locate(s.dir, path, "helmfile", settings.Text("missingFileHandler"))
	}
	if err != nil || !known {
		d.addUnread(s.reading, tree.Join(s.dir, path.Text()), err)
		return
	}
	for _, match := range matches {
		files := []string{match}
		if repo.IsDir(match) {
			files = slices.Concat(s.glob(match, "*.y*ml"), s.glob(match, "*.y*ml"+templateSuffix))
			slices.Sort(files)
		}
		for _, file := range files {
			child.file, child.dir, child.at = file, filepath.Dir(file), path.Span()
			if err := s.checkForCycle(child); err != nil {
				d.addUnread(s.branch(), file, err)
			} else if !s.overLimit() {
				d.visit(s.branch(), child)
			}
		}
	}
}

// nest returns what an entry of helmfiles passes down.
func (s scope) nest(parent nesting, settings, entry tracing.Value) (nesting, error) {
	child := nesting{above: append(slices.Clip(parent.above), parent.file), selectors: parent.selectors}
	if entry.Field("selectors").IsList() && !entry.Bool("selectorsInherited") {
		child.selectors = texts(entry.Items("selectors"))
	}
	for _, key := range texts(entry.Items("inherits")) {
		if key == "environments" {
			child.inherited, child.isGivenValues = s.environment, true
		} else {
			child.inheritedSettings = child.inheritedSettings.With(settings.Field(key), key)
		}
	}
	if len(entry.Items("values")) == 0 {
		return child, nil
	}
	// The parent's own state values are not visible to the files that it passes down.
	declared := s.environment.declared
	s.environment, s.builtins = environment{declared: declared}, map[string]any{"Namespace": ""}
	values, complete, err := s.loadValues(entry.Items("values"), "", false)
	child.overrides, child.isGivenValues = environment{values: values, incomplete: !complete, declared: declared}, true
	return child, err
}

func (r *reading) checkForCycle(n nesting) error {
	resolve := func(file string) string {
		target, _ := r.tree.Containing(file).Resolve(file) // a file that cannot be read is reported when it is loaded
		return target
	}
	start := slices.IndexFunc(n.above, func(file string) bool { return resolve(file) == resolve(n.file) })
	if start < 0 {
		return nil
	}
	var names []string
	for _, file := range append(slices.Clone(n.above[start:]), n.file) {
		names = append(names, r.tree.Rel(file))
	}
	return limitError{failure(n.at, "these helmfiles list each other in a cycle: %s", strings.Join(names, " → "))}
}

// A limitError is a failure that no missing value can excuse.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

func (r *reading) overLimit() bool { return *r.loads > maxLoads || r.ctx.Err() != nil }

// addUnread adds a release that stands for a helmfile whose releases, or some of them, are not known. err may be nil.
func (d *deployment) addUnread(r *reading, file string, err error) {
	at := manifest.Span{File: r.tree.Rel(d.file), Line: 1, Column: 1}
	d.releases = append(d.releases, &release{scope: scope{reading: r}, kind: "Helmfile", name: r.tree.Rel(file), at: at, err: err})
}

func texts(values []tracing.Value) []string {
	var all []string
	for _, value := range values {
		all = append(all, value.Text())
	}
	return all
}
