package argocd

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// configureRemoteChart is configureChart for a chart of a chart repository. The part is nil if the chart is not at hand.
func (a *application) configureRemoteChart(part *deploy.Part, source tracing.Value) {
	if part != nil {
		a.configureChart(part, source, deploy.Checkout{Tree: a.Tree.Open(part.Path), Path: part.Path})
		return
	}
	// The values files still belong to this release, though nothing can be rendered with them.
	for _, entry := range source.Items("helm", "valueFiles") {
		if _, rest, ok := a.referencedSource(entry.Text()); ok {
			a.Reads = append(a.Reads, filepath.Join(a.Tree.Root, filepath.FromSlash(a.expand(rest, source))))
		}
	}
}

// configureChart fills in a chart's request. Values count in Argo CD's order: files, then valuesObject or else values, then parameters.
func (a *application) configureChart(part *deploy.Part, source tracing.Value, checkout deploy.Checkout) {
	settings, request := source.Field("helm"), part.Chart
	request.Release = cmp.Or(settings.Text("releaseName"), a.Name)
	request.Namespace = cmp.Or(settings.Text("namespace"), a.namespace(), request.Namespace)
	part.Namespace = a.namespace()
	request.KubeVersion = settings.Text("kubeVersion")
	request.SkipCRDs, request.SkipSchemaValidation = settings.Bool("skipCrds"), settings.Bool("skipSchemaValidation")
	for _, version := range settings.Items("apiVersions") {
		request.APIVersions = append(slices.Clip(request.APIVersions), version.Text())
	}
	a.addValueFiles(part, source, checkout)
	if object := settings.Field("valuesObject"); !object.IsNull() {
		part.AddValues(object)
	} else {
		part.AddValuesText(settings.Field("values"))
	}
	if len(request.Values) == 0 { // so that a fix has a place to set a value for this Application alone
		object := settings.Field("valuesObject")
		part.AddValues(tracing.Value{Node: object.Derive(struct{}{}).Node, Tracer: object.Tracer})
	}
	a.addParameters(part, source, values.Typed)
	a.addParameters(part, source, values.AsString)
	a.addFileParameters(part, source, checkout)
	part.Finish = withoutTests
	a.noteVariant(part)
}

// withoutTests drops Helm's test hooks, which Argo CD never runs.
func withoutTests(objects []*manifest.Object, _ *unitlog.Log) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		annotations := object.Lookup("metadata", "annotations")
		events := strings.Split(yamlfile.String(annotations, "helm.sh/hook"), ",")
		isOther := func(event string) bool { return !strings.HasPrefix(strings.TrimSpace(event), "test") }
		return !slices.ContainsFunc(events, isOther) && yamlfile.String(annotations, "argocd.argoproj.io/hook") == ""
	})
}

// addParameters adds the parameters of one mode. Helm applies every --set before any --set-string.
func (a *application) addParameters(part *deploy.Part, source tracing.Value, mode values.Mode) {
	for _, parameter := range source.Items("helm", "parameters") {
		if parameter.Bool("forceString") != (mode == values.AsString) {
			continue
		}
		value := a.expandValue(parameter.Field("value"), source)
		text := value.Text()
		// A comma is part of the value, unless the value is a list in braces.
		if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
			text = strings.ReplaceAll(strings.ReplaceAll(text, `\,`, ","), ",", `\,`)
		}
		part.Set(values.Assignment{Key: parameter.Text("name"), Value: text, Mode: mode}, value)
	}
}

func (a *application) addFileParameters(part *deploy.Part, source tracing.Value, checkout deploy.Checkout) {
	for _, parameter := range source.Items("helm", "fileParameters") {
		entry := parameter.Field("path")
		written, in, ok := a.locateFile(entry, source, checkout, false)
		if !ok {
			continue
		}
		file, ok := a.ValuesFile(entry.Span(), in, written, false)
		if !ok {
			continue
		}
		data, err := in.Tree.ReadFile(file)
		if err != nil {
			a.Fail(entry.Span(), "cannot read %s: %v", entry.Text(), err)
			continue
		}
		a.Log.Files = append(a.Log.Files, a.Tree.Rel(file))
		from := tracing.Value{Tracer: tracing.Fixed{Span: manifest.Span{File: a.Tree.Rel(file), Line: 1, Column: 1}}}
		part.Set(values.Assignment{Key: parameter.Text("name"), Value: string(data), Mode: values.Verbatim}, from)
	}
}

// addValueFiles adds a source's values files, each once. A file that is listed by name counts at that place, and not where a
// pattern matches it.
func (a *application) addValueFiles(part *deploy.Part, source tracing.Value, checkout deploy.Checkout) {
	type found struct {
		file      string
		byPattern bool
	}
	var all []found
	// packaged has the entry for each file that lies inside the chart's package.
	packaged := map[string]tracing.Value{}
	optional := source.Bool("helm", "ignoreMissingValueFiles")
	for _, entry := range source.Items("helm", "valueFiles") {
		written, in, ok := a.locateFile(entry, source, checkout, optional)
		if !ok {
			continue
		}
		if !repo.IsDir(part.Path) && repo.Contains(part.Path, written) {
			all, packaged[written] = append(all, found{file: written}), entry
			continue
		}
		matches, isPattern := []string{written}, strings.ContainsAny(strings.TrimPrefix(written, in.Tree.Root), "*?[")
		if isPattern {
			matches = a.matchFiles(entry, in, written, optional)
		}
		for _, match := range matches {
			if tree.IsFile(checkout.Path) && repo.Contains(checkout.Path, match) {
				all = append(all, found{file: match}) // only the chart's loader can look into a package
			} else if file, ok := a.ValuesFile(entry.Span(), in, match, optional); ok {
				all = append(all, found{file, isPattern})
			}
		}
	}
	added := map[string]bool{}
	for _, f := range all {
		if added[f.file] || f.byPattern && slices.Contains(all, found{file: f.file}) {
			continue
		}
		added[f.file] = true
		if entry, ok := packaged[f.file]; ok {
			a.addPackagedValues(part, entry, repo.Relative(part.Path, f.file), optional)
		} else {
			part.AddValuesFile(f.file)
		}
	}
}

// addPackagedValues adds a values file that lies inside the chart's package. Nobody edits it, so its entry stands for it.
func (a *application) addPackagedValues(part *deploy.Part, entry tracing.Value, name string, optional bool) {
	documents, found, err := part.Chart.PackagedValues(name)
	switch {
	case err != nil:
		a.Fail(entry.Span(), "cannot read the chart's values file: %v", err)
	case !found && !optional:
		a.LeaveOut(entry.Span(), "the values file %s, which the chart's package lacks", name)
	}
	for _, document := range documents {
		part.AddValues(entry.Derive(document.Root))
	}
}

// matchFiles returns the files that a pattern matches, in lexical order within each directory.
func (a *application) matchFiles(entry tracing.Value, in deploy.Checkout, written string, optional bool) []string {
	pattern, _ := filepath.Rel(in.Tree.Root, written) // both are absolute
	base, _ := doublestar.SplitPattern(filepath.ToSlash(pattern))
	if !filepath.IsLocal(pattern) {
		a.Fail(entry.Span(), "cannot read the values files %s: %v", entry.Text(), tree.ErrOutside)
		return nil
	}
	a.Watches = append(a.Watches, deploy.Watch{Dir: in.Tree.Root, Pattern: filepath.ToSlash(pattern)})
	matches, err := doublestar.Glob(in.Tree.FS(), filepath.ToSlash(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	switch {
	case err != nil:
		a.Fail(entry.Span(), "%s is not a valid pattern", entry.Text())
	case len(matches) == 0 && !optional && in.Exact:
		a.Fail(entry.Span(), "no values file under %s matches %s", base, entry.Text())
	case len(matches) == 0 && !optional:
		a.LeaveOut(entry.Span(), "the values files %s, which are not in this checkout", entry.Text())
	}
	for i, match := range matches {
		matches[i] = filepath.Join(in.Tree.Root, filepath.FromSlash(match))
	}
	return matches
}

// referencedSource returns the source that a path such as $values/prod.yaml refers to, and the rest of the path.
func (a *application) referencedSource(file string) (tracing.Value, string, bool) {
	first, rest, _ := strings.Cut(file, "/")
	for _, source := range a.sources {
		if ref := source.Text("ref"); ref != "" && first == "$"+ref {
			return source, rest, true
		}
	}
	return tracing.Value{}, "", false
}

// locateFile returns the absolute path that an entry names, which need not exist, and the checkout that it lies in. A path that
// starts with / or with another source's $ref is relative to a repository's root, and any other to the chart.
func (a *application) locateFile(entry, source tracing.Value, chart deploy.Checkout, optional bool) (string, deploy.Checkout, bool) {
	if other, rest, ok := a.referencedSource(entry.Text()); ok {
		rest = a.expand(rest, source)
		// A repository is recognised by a path that it has, and a pattern or an optional file may match nothing.
		known, _ := doublestar.SplitPattern(rest)
		in, found := a.FindGit(gitSource(other, rest))
		for dir := known; !found && dir != "." && dir != "/"; dir = filepath.ToSlash(filepath.Dir(dir)) {
			in, found = a.FindGit(gitSource(other, dir))
		}
		if !found {
			if !optional || !a.IsThisRepository(other.Text("repoURL")) {
				a.LeaveOutGit(entry.Span(), gitSource(other, rest), "the values file %s, which is not in this checkout", entry.Text())
			}
			return "", in, false
		}
		return filepath.Join(in.Tree.Root, filepath.FromSlash(rest)), in, true
	}
	switch file := a.expand(entry.Text(), source); {
	case strings.Contains(file, "://"):
		pulled, ok := a.RemoteValuesFile(entry.Span(), file)
		return pulled, deploy.Checkout{Tree: a.Tree.Containing(pulled)}, ok
	case strings.HasPrefix(file, "/"):
		return filepath.Join(chart.Tree.Root, filepath.FromSlash(file)), chart, true
	default:
		return filepath.Join(chart.Path, filepath.FromSlash(file)), chart, true
	}
}
