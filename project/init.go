package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// A Starter is a first configuration for a repository. It has not been saved.
type Starter struct {
	// Name is the file to write, relative to the working directory.
	Name    string
	Content []byte
	// Units are what the repository was found to hold.
	Units []*manifest.Unit
	// Advice is lines of text that say what to do next.
	Advice []string
}

// NewStarter looks through the repository that holds the working directory dir, and drafts its .speclint.yaml. It returns
// an error if the repository already has one. Of the options, it uses only Progress.
func NewStarter(ctx context.Context, dir string, opts Options) (*Starter, error) {
	files, err := newWorkTree(dir, nil)
	if err != nil {
		return nil, err
	}
	if existing := config.Find(files.root, files.root); existing != "" {
		return nil, fmt.Errorf("%s already exists; edit it, or remove it to start again", files.name(filepath.Join(files.root, existing)))
	}
	found, err := render.Render(ctx, nil, render.Options{Dir: files.root, Progress: opts.startStage("rendering")})
	if err != nil && !errors.Is(err, render.ErrNothingToLint) {
		return nil, err
	}
	survey := surveyOf(files.root, found)
	name := files.name(filepath.Join(files.root, config.Name))
	return &Starter{Name: name, Content: survey.Starter(), Units: found.Units, Advice: survey.Advice()}, nil
}

// surveyOf notes what a repository has that its configuration would name.
func surveyOf(root string, found *render.Result) config.Survey {
	survey := config.Survey{Nodes: (&Rendered{Units: found.Units}).NodeFiles()}
	survey.Environments = environmentsOf(found)
	for _, file := range filesOf(found.Units) {
		top, _, _ := strings.Cut(file, "/")
		survey.Paths = append(survey.Paths, top)
	}
	survey.Paths = slices.Compact(survey.Paths)
	for _, skip := range found.Skipped {
		if strings.HasPrefix(skip.Reason, "it is an inventory") {
			survey.Inventories = append(survey.Inventories, skip.Path)
		}
	}
	for _, dir := range []string{"policy", "policies"} {
		if repo.IsDir(filepath.Join(root, dir)) {
			survey.Policies = append(survey.Policies, dir)
		}
	}
	return survey
}

// environmentsOf lists the environments that could be given an inventory. With none, it lists the names that the charts' own
// values files have, as values-prod.yaml has prod.
func environmentsOf(found *render.Result) []config.Environment {
	var environments []config.Environment
	for _, environment := range found.Environments {
		if !environment.Unknown {
			environments = append(environments, config.Environment{Name: environment.Name, Releases: len(environment.Releases)})
		}
	}
	if environments == nil {
		for _, unit := range found.Units {
			if unit.ValuesFor != "" {
				environments = append(environments, config.Environment{Name: unit.ValuesFor})
			}
		}
	}
	slices.SortFunc(environments, func(a, b config.Environment) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(environments)
}
