package project

import (
	"context"
	"fmt"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/history"
)

// A deployedRevision is what a hook takes the clusters to run: the commit at which the branch left the default branch.
type deployedRevision struct {
	change   *lint.Change
	warnings []string
}

// renderForHook renders the changed files and, the first time, the same of the deployed revision, if git knows one.
func (l *linter) renderForHook(ctx context.Context) (*Rendered, error) {
	p := l.project
	if l.deployed != nil {
		return p.Render(ctx)
	}
	l.deployed = &deployedRevision{}
	commit, ok := history.BranchPoint(p.files.root)
	if !ok {
		return p.Render(ctx)
	}
	c, now, err := p.compare(ctx, commit, selection{})
	if err != nil {
		// The hook was not asked for a comparison, so it goes on without one. A fault of the work tree comes up again.
		l.deployed.warnings = []string{fmt.Sprintf("immutable fields were not checked: %v", err)}
		return p.Render(ctx)
	}
	defer c.snapshot.Close()
	if len(c.warnings) > 0 {
		l.deployed.warnings = []string{fmt.Sprintf("immutable fields were not checked, since commit %.12s cannot be rendered", commit)}
	}
	l.deployed.change = &lint.Change{Units: c.before.Units, Targets: c.before.Targets, Inventory: c.before.Inventory}
	return now, nil
}
