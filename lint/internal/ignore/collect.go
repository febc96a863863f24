package ignore

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/manifest"
)

// Collect reads the comments in a unit's files.
func (s *Set) Collect(unit *manifest.Unit) {
	files := slices.DeleteFunc(slices.Clone(unit.Files), func(file string) bool { return isChartExtra(unit, file) })
	read := func(file string) []Comment { return s.commentsIn(unit, file) }
	rules := map[string]bool{}
	for _, comment := range slices.Concat(parallel.Map(files, read)...) {
		for _, rule := range comment.Rules {
			rules[rule] = true
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commented[unit] = rules
}

// Unread lists the source files whose comments Collect could not read, in no order.
func (s *Set) Unread() []manifest.Skip { return s.unread }

func (s *Set) commentsIn(unit *manifest.Unit, file string) []Comment {
	s.mu.Lock()
	comments, ok := s.comments[file]
	s.mu.Unlock()
	if ok {
		return comments
	}
	text, err := s.opts.ReadFile(file)
	if err == nil {
		comments = Comments(file, text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && shouldBeReadable(unit, file) {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		s.unread = append(s.unread, manifest.Skip{Path: file, Reason: "its ignore comments could not be read: " + err.Error()})
	}
	s.comments[file] = comments
	return comments
}

// isChartExtra reports whether a file of a chart is neither YAML nor a template. A README, for one, may only describe ignores.
func isChartExtra(unit *manifest.Unit, file string) bool {
	extension := path.Ext(file)
	return extension != ".yaml" && extension != ".yml" && !strings.Contains("/"+file, "/templates/") && inChart(unit, file)
}

// inChart reports whether one of a unit's files lies in the directory of a chart.
func inChart(unit *manifest.Unit, file string) bool {
	for dir := file; unit.Kind != manifest.Manifests && dir != path.Dir(dir) && path.Base(dir) != ".."; {
		dir = path.Dir(dir)
		if slices.Contains(unit.Files, path.Join(dir, "Chart.yaml")) {
			return true
		}
	}
	return false
}

// shouldBeReadable reports whether a failure to read one of a unit's files is news. It is not for a file in a packaged
// chart, where nobody writes an ignore, nor for a file that rendering has already reported.
func shouldBeReadable(unit *manifest.Unit, file string) bool {
	reported := func(p manifest.Problem) bool {
		return p.Rule == manifest.RenderFailed && (p.At.File == file || len(unit.Objects) == 0)
	}
	return !strings.Contains(file, ".tgz/") && !slices.ContainsFunc(unit.Problems, reported)
}
