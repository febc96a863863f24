package flux

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// An artifact is never written out. What it holds is built where it lies in its source, so that findings name the user's files.
// That gives Flux's result as long as the files which refer to each other keep their places relative to each other.

// addArtifactDirectory is findDirectory for a directory of an ExternalArtifact.
func (r *release) addArtifactDirectory(ref reference, within string) (*deploy.Part, func(*unitlog.Log) bool) {
	files, ok := r.assemble(ref)
	if !ok {
		return nil, nil
	}
	dir := cmp.Or(strings.TrimPrefix(path.Clean("/"+within), "/"), ".")
	listed := files.below(dir)
	if len(listed) == 0 {
		r.Fail(r.spec.Span("path"), "its path, %s, is not in %s; have the ArtifactGenerator copy it", within, ref)
		return nil, nil
	}
	tops := files.resources(listed, dir)
	var resources []string
	var difference difference
	for _, top := range tops {
		source := files[top][0]
		if kustomize.IsFileName(path.Base(top)) {
			source = filepath.Dir(source)
			difference = cmp.Or(difference, r.compare(files, path.Dir(top), source))
		} else if len(files[top]) > 1 {
			difference = cmp.Or(difference, changed(files[top][0]))
		}
		resources = append(resources, source)
	}
	// A component's path starts from the directory in the artifact, and from this one here.
	home := filepath.Dir(files[listed[0]][0])
	for range strings.Count(strings.TrimPrefix(listed[0], dir+"/"), "/") {
		home = filepath.Dir(home)
	}
	if !repo.Contains(r.Tree.Containing(files[listed[0]][0]).Root, home) {
		home = filepath.Dir(files[listed[0]][0])
	}
	var part *deploy.Part
	if len(tops) == 1 && path.Dir(tops[0]) == dir && repo.IsDir(resources[0]) {
		part = r.AddKustomization(resources[0])
	} else {
		part = r.AddResources(home, resources)
	}
	for _, component := range r.spec.Items("components") {
		inArtifact := path.Join(dir, component.Text())
		if len(files.below(inArtifact)) > 0 || !r.spec.Bool("ignoreMissingComponents") {
			difference = cmp.Or(difference, r.compare(files, inArtifact, tree.Join(part.Path, component.Text())))
		}
	}
	if difference.file == "" {
		return part, nil
	}
	return part, func(log *unitlog.Log) bool {
		log.Problems = nil
		if name := r.Tree.Rel(difference.file); difference.isAbsent {
			log.Fail(r.spec.Span("path"), "%s: it needs %s, which is not in %s; have the ArtifactGenerator copy it", r, name, ref)
		} else {
			log.LeaveOut(r.spec.Span("path"), "%s is not checked, since %s moves, merges or replaces %s, and speclint builds files only "+
				"where they lie", r, ref, name)
		}
		return false
	}
}

// resources returns the files that Flux would list for a directory. A directory with a kustomization is given by that file.
func (a artifact) resources(listed []string, dir string) []string {
	kustomizations := map[string]string{}
	for _, file := range listed {
		if kustomize.IsFileName(path.Base(file)) {
			kustomizations[path.Dir(file)] = file
		}
	}
	var resources []string
	for _, file := range listed {
		top := file
		for above := path.Dir(file); ; above = path.Dir(above) {
			top = cmp.Or(kustomizations[above], top)
			if above == dir || above == path.Dir(above) {
				break
			}
		}
		if top == file && (isYAMLName(file) && path.Base(file) != ".sops.yaml" || kustomize.IsFileName(path.Base(file))) {
			resources = append(resources, file)
		}
	}
	return resources
}

// A difference is a file that a build reads in the source, and that the artifact lacks or has other content for.
type difference struct {
	file     string
	isAbsent bool
}

func changed(file string) difference { return difference{file: file} }

// compare returns the first file of a kustomization that differs between its directory in the source and that in the artifact.
func (r *release) compare(files artifact, inArtifact, inSource string) difference {
	if kustomize.FileIn(inSource) == "" {
		return changed(inSource)
	}
	var absent difference
	for _, file := range r.Loader.Inputs(r.Loader.Load(inSource)).Files {
		if r.Tree.Containing(file) != r.Tree.Containing(inSource) { // a remote base
			continue
		}
		wanted := path.Join(inArtifact, repo.Relative(inSource, file))
		switch copied := files[wanted]; {
		case len(copied) == 1 && copied[0] == file:
		case len(copied) > 0 || len(files.below(wanted)) > 0:
			return changed(file)
		case tree.IsFile(file): // the build itself reports a file that is in neither
			absent = cmp.Or(absent, difference{file: file, isAbsent: true})
		}
	}
	return absent
}

// addArtifactChart adds the chart that an ExternalArtifact holds, at its root or in one directory. A values.yaml that the
// ArtifactGenerator has replaced or merged becomes the chart's defaults.
func (r *release) addArtifactChart(ref reference, at manifest.Span) *deploy.Part {
	files, ok := r.assemble(ref)
	if !ok {
		return nil
	}
	listed := files.below(".")
	i := slices.IndexFunc(listed, func(file string) bool { return path.Base(file) == "Chart.yaml" && strings.Count(file, "/") <= 1 })
	if i < 0 {
		r.Skip("%s holds no Chart.yaml at its top", ref)
		return nil
	}
	inArtifact, dir := path.Dir(listed[i]), filepath.Dir(files[listed[i]][0])
	part := r.AddChart(dir, at)
	part.Chart.DefaultsFiles = append([]string{}, files[path.Join(inArtifact, "values.yaml")]...)
	var differs string
	for _, file := range files.below(inArtifact) {
		name := strings.TrimPrefix(file, inArtifact+"/")
		if name != "values.yaml" && !slices.Equal(files[file], []string{tree.Join(dir, name)}) {
			differs = cmp.Or(differs, name)
		}
	}
	_ = filepath.WalkDir(filepath.Join(dir, "templates"), func(file string, entry fs.DirEntry, err error) error {
		if name := repo.Relative(dir, file); err == nil && entry.Type().IsRegular() && files[path.Join(inArtifact, name)] == nil {
			differs = cmp.Or(differs, name)
		}
		return nil
	})
	if differs != "" {
		r.LeaveOut(at, "the change that %s makes to the chart's %s", ref, differs)
	}
	return part
}
