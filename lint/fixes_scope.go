package lint

import (
	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/render/manifest"
)

// fileReaders knows which units read each file, and what was found in them. That decides where a fix may be written.
type fileReaders struct {
	byFile map[string][]fileReader
	found  map[findingOfReader]bool
	// applications has the Argo CD Applications that are written out in plain manifests.
	applications map[declaration]bool
}

// A declaration is a release, such as Application/shop, and the file that declares it.
type declaration struct{ file, release string }

// A fileReader is a unit in one job. A unit that two targets share is two readers.
type fileReader struct {
	job  *job
	unit *manifest.Unit
}

// A findingOfReader is a finding, less what differs between environments, such as its object's name.
type findingOfReader struct {
	reader           fileReader
	rule, kind, file string
}

func newFileReaders(results []*result) *fileReaders {
	readers := &fileReaders{byFile: map[string][]fileReader{}, found: map[findingOfReader]bool{}}
	readers.applications = map[declaration]bool{}
	for _, r := range results {
		for _, unit := range r.units {
			for _, file := range unit.Files {
				readers.byFile[file] = append(readers.byFile[file], fileReader{r.job, unit})
			}
			for _, object := range unit.Objects {
				if unit.Kind == manifest.Manifests && object.Kind == "Application" {
					readers.applications[declaration{object.File, "Application/" + object.Name}] = true
				}
			}
		}
		for _, e := range r.entries {
			if object := e.fault.Object; object != nil {
				readers.found[findingOfReader{fileReader{r.job, e.unit}, e.Rule, object.Kind, object.File}] = true
			}
		}
	}
	return readers
}

// scopeOf says which files the fixes of a finding may edit. The finding is about an object of one of the job's units.
func (readers *fileReaders) scopeOf(j *job, rule string, object *manifest.Object) writeback.Scope {
	scope := writeback.Scope{Shared: map[string]bool{}, Common: map[string]bool{}}
	unit := j.unitOf[object]
	for _, file := range unit.Files {
		all := readers.byFile[file]
		// An Application's values are its own, whichever other Applications its file has.
		if len(all) < 2 || readers.applications[declaration{file, unit.Release}] {
			continue
		}
		scope.Common[file] = true
		for _, reader := range all {
			if !readers.found[findingOfReader{reader, rule, object.Kind, object.File}] {
				scope.Common[file] = false
				scope.Shared[file] = scope.Shared[file] || reader.job != j && reader.job.together
			}
		}
	}
	return scope
}
