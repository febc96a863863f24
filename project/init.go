package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	for _, unit := range found.Units {
		if unit.Kind == manifest.Chart && isDir(filepath.Join(root, unit.Name)) {
			survey.Environments = append(survey.Environments, environments(root, unit.Name)...)
		}
	}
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
		if isDir(filepath.Join(root, dir)) {
			survey.Policies = append(survey.Policies, dir)
		}
	}
	return survey
}

// environments finds the files beside a chart that are named as values-prod.yaml is.
func environments(root, chart string) []config.Environment {
	var found []config.Environment
	entries, _ := os.ReadDir(filepath.Join(root, chart)) // the chart has just been read
	for _, entry := range entries {
		if name := regexp.MustCompile(`^values[-._](.+)\.ya?ml$`).FindStringSubmatch(entry.Name()); name != nil {
			found = append(found, config.Environment{Name: name[1], Chart: chart, Values: path.Join(chart, entry.Name())})
		}
	}
	return found
}
