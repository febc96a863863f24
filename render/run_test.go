package render

import (
	"context"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/manifest"
)

func TestACrashIsAProblemOfItsUnit(t *testing.T) {
	r, err := newRun(Options{Dir: t.TempDir(), Stdin: strings.NewReader("{apiVersion: v1, kind: Pod}")})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.discover("-"); err != nil {
		t.Fatal(err)
	}
	crashing := &job{repository: r.repositoryOf(r.Dir), name: "crashing",
		render: func(context.Context) ([]*manifest.Unit, []manifest.Skip) {
			return parallel.Map([]int{1, 2, 3}, func(int) *manifest.Unit { panic("boom") }), nil
		}}
	r.perform(t.Context(), append(r.jobs, crashing))
	if problems := crashing.units[0].Problems; len(problems) != 1 || !strings.HasSuffix(problems[0].Message, "boom") ||
		len(r.jobs[0].units[0].Objects) != 1 {
		t.Errorf("got %+v", problems)
	}
}
