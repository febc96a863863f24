package helmfile

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
)

// find returns the helmfiles among some files.
func (r *reader) find(files []string) []string {
	found := parallel.Map(files, func(file string) string {
		if !hasFileName(file) {
			return ""
		}
		data, _ := r.tree.ReadFile(file) // a file that cannot be read is reported with the manifests
		if !recognises(file, yamlfile.Text(data)) {
			return ""
		}
		return file
	})
	return slices.DeleteFunc(found, func(file string) bool { return file == "" })
}

// readAll reads helmfiles for each of their environments. Those nearest the root go first, so that one which turns out to be
// only a part of another is not also read alone.
func (r *reader) readAll(files []string) []*deployment {
	byDepth := map[int]map[string][]string{}
	for _, file := range files {
		depth, dir := strings.Count(file, string(filepath.Separator)), filepath.Dir(file)
		if byDepth[depth] == nil {
			byDepth[depth] = map[string][]string{}
		}
		byDepth[depth][dir] = append(byDepth[depth][dir], file)
	}
	var all []*deployment
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		above := partsOf(all)
		all = append(all, slices.Concat(parallel.Map(slices.Sorted(maps.Keys(byDepth[depth])), func(dir string) []*deployment {
			var read []*deployment
			beside := map[string]bool{}
			for _, file := range byDepth[depth][dir] {
				if (above[file] || beside[file]) && slices.Equal(r.environmentNames(file), []string{defaultEnvironment}) {
					continue
				}
				deployments := r.deployments(file)
				read = append(read, deployments...)
				maps.Copy(beside, partsOf(deployments))
			}
			return read
		})...)...)
	}
	return all
}

// partsOf returns the other files that deployments have read.
func partsOf(deployments []*deployment) map[string]bool {
	parts := map[string]bool{}
	for _, d := range deployments {
		for _, file := range slices.Concat(d.nested, d.included) {
			parts[file] = true
		}
	}
	return parts
}

// topDeployments leaves out the files that are another helmfile's base or values, and the environments of a helmfile for which
// another installs it.
func (r *reader) topDeployments(all []*deployment) []*deployment {
	type use struct{ file, environmentName string }
	included, nested, isNested := map[string]bool{}, map[use]string{}, map[string]string{}
	for _, d := range all {
		for _, file := range d.included {
			included[file] = included[file] || file != d.file
		}
		// Of helmfiles that list each other, the first is kept.
		if parent := nested[use{d.file, d.environmentName}]; parent != "" && slices.Contains(d.nested, parent) {
			continue
		}
		for _, file := range d.nested {
			if file != d.file {
				nested[use{file, d.environmentName}], isNested[file] = d.file, d.file
			}
		}
	}
	top := slices.DeleteFunc(slices.Clone(all), func(d *deployment) bool {
		return included[d.file] || nested[use{d.file, d.environmentName}] != "" || !d.declared && isNested[d.file] != ""
	})
	for _, d := range top {
		r.doubtIfMentioned(d, top)
	}
	return top
}

// doubtIfMentioned handles a helmfile with no environments that another names but was not seen to include, as under a condition
// that is false or unknown. It is then not applied alone, and what it would be given is not known.
func (r *reader) doubtIfMentioned(d *deployment, all []*deployment) {
	if d.declared {
		return
	}
	for _, other := range all {
		dir := filepath.Dir(other.file)
		if other.file == d.file || !repo.Contains(dir, d.file) {
			continue
		}
		name := repo.Relative(dir, d.file)
		text, _ := r.newReading(defaultEnvironment).read(other.file) // it has been read before
		if strings.Contains(text, "- "+name) || strings.Contains(text, "- ./"+name) || strings.Contains(text, "path: "+name) {
			d.onlyPartOf = other.file
			return
		}
	}
}
