package helm

import (
	"flag"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
)

var repositories = flag.String("repositories", "", "checkouts of chart repositories, separated by commas, for the tests named Public")

// publicCharts returns a request for each chart in the repositories that is not vendored by another.
func publicCharts(t testing.TB) []Request {
	t.Helper()
	if *repositories == "" {
		t.Skip("needs -repositories")
	}
	var requests []Request
	for root := range strings.SplitSeq(*repositories, ",") {
		var charts []string
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if found, _ := filepath.Glob(filepath.Join(path, "Chart.yaml")); len(found) > 0 {
				charts = append(charts, path)
				return fs.SkipDir
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		repository := &tree.Tree{Dir: filepath.Dir(root), Root: root}
		index := NewIndex(repository, nil, func() []string { return charts })
		for _, chart := range charts {
			requests = append(requests, Request{Chart: chart, Tree: repository, Index: index})
		}
	}
	return requests
}

func (r Request) testName() string { return r.Tree.Rel(r.Chart) }

// TestPublicChartsMatchHelm renders each chart with its defaults, and with each of its ci/*-values.yaml files.
func TestPublicChartsMatchHelm(t *testing.T) {
	tried, rendered := map[bool]int{}, map[bool]int{}
	for _, request := range publicCharts(t) {
		files, _ := filepath.Glob(filepath.Join(request.Chart, "ci", "*-values.yaml"))
		for _, file := range append([]string{""}, files...) {
			if file != "" {
				request.Values = []Values{{File: file}}
			}
			t.Run(request.testName()+"/"+filepath.Base(file), func(t *testing.T) {
				first, _ := Render(t.Context(), request)
				if first == nil {
					t.Skip("a library chart")
				}
				second, _ := Render(t.Context(), request)
				for _, problem := range first.Problems {
					t.Logf("%s %s:%d: %s", problem.Rule, problem.At.File, problem.At.Line, problem.Message)
				}
				for i, object := range first.Objects {
					if object.Kind != "CustomResourceDefinition" && object.YAML() != second.Objects[i].YAML() {
						t.Errorf("%s/%s differs between two renders", object.Kind, object.Name)
					}
				}
				if !reflect.DeepEqual(first.Problems, second.Problems) {
					t.Errorf("the problems differ between two renders")
				}
				tried[file == ""]++
				if compareWithHelm(t, request) && !unitlog.Failed(first.Problems) {
					rendered[file == ""]++
				}
			})
		}
	}
	t.Logf("rendered: %d of %d charts, and %d of %d with ci values", rendered[true], tried[true], rendered[false], tried[false])
}

func BenchmarkPublicCharts(b *testing.B) {
	requests := publicCharts(b)
	for b.Loop() {
		for _, request := range requests {
			Render(b.Context(), request)
		}
	}
}
