package render_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// Each archive in testdata is a repository, under a header of commands with the output that they must give:
//
//	$ render [-f FILE] [-exclude PATTERN] [-chart-dir DIR] [-ci] PATH…    what describe prints
//	         [-env NAME] [-changed FILE] [-cluster NAME[,LABEL=VALUE…]] [-source URL=DIR] [-no-environments]
//	$ environments           the environments of the last render, with their releases; one that is not checked has a ?
//	$ units                  what the units of the last render assume, and whether they are pinned
//	$ locate NAME FIELD      where a field of an object of the last render is set, and what it came through
//	$ show NAME FIELD        the field's value
//	$ edit NAME FIELD VALUE  the edits that set the field to a JSON value; they are tried, and must give that value
func TestArchives(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no archives")
	}
	for _, archive := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(archive)
			if err != nil {
				t.Fatal(err)
			}
			header, files, _ := strings.Cut(string(data), "\n-- ")
			s := session{t: t, root: layout(t, "-- "+files)}
			for _, block := range strings.Split("\n"+regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(header, ""), "\n$ ")[1:] {
				command, want, _ := strings.Cut(block, "\n")
				expect(t, command+"\n"+s.run(strings.Fields(command)), command+"\n"+want)
			}
		})
	}
}

type session struct {
	t      *testing.T
	root   string
	last   []string
	result *render.Result
}

func (s *session) run(args []string) string {
	if args[0] == "render" {
		var err error
		if s.result, err = s.render(args[1:]); err != nil {
			return "error: " + err.Error()
		}
		s.last = args[1:]
		return describe(s.result)
	}
	switch args[0] {
	case "environments":
		return describeEnvironments(s.result)
	case "units":
		return describeAssumptions(s.result)
	}
	object, path := objectNamed(s.t, s.result, args[1]), manifest.Path(strings.Split(args[2], "."))
	switch args[0] {
	case "show":
		return show(object, path)
	case "edit":
		return s.edit(object, path, strings.Join(args[3:], " "))
	}
	origin := object.Locate(path)
	text := position(origin.Span) + []string{" base", " defaults", " override"}[origin.Layer]
	for _, via := range origin.Via {
		text += " via " + position(via)
	}
	return text
}

func (s *session) render(args []string) (*render.Result, error) {
	opts := render.Options{Dir: s.root}
	flags := flag.NewFlagSet("render", flag.PanicOnError)
	for name, list := range map[string]*[]string{"f": &opts.Values, "exclude": &opts.Exclude, "chart-dir": &opts.ChartDirs} {
		flags.Func(name, "", func(value string) error {
			*list = append(*list, value)
			return nil
		})
	}
	addEnvironmentFlags(flags, &opts)
	flags.BoolVar(&opts.CIValues, "ci", false, "")
	_ = flags.Parse(args)
	return render.Render(s.t.Context(), flags.Args(), opts)
}

func show(object *manifest.Object, path manifest.Path) string {
	if node := object.Lookup(path...); node != nil {
		return string(yamlfile.AppendJSON(nil, node))
	}
	return "null"
}

func (s *session) edit(object *manifest.Object, path manifest.Path, text string) string {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		s.t.Fatal(err)
	}
	edits, ok := object.Edit(path, value)
	if !ok {
		return "no edit"
	}
	edit := edits[0]
	file := filepath.Join(s.root, edit.File)
	before, _ := os.ReadFile(file)
	after, err := yamlfile.Apply(before, []yamlfile.Edit{{Span: yamlfile.Span(edit.Span), Text: edit.Text}})
	if err != nil || len(edits) != 1 || os.WriteFile(file, after, 0o644) != nil {
		s.t.Fatal(edits, err)
	}
	defer os.WriteFile(file, before, 0o644) //nolint:errcheck // the next command would show it
	result, err := s.render(s.last)
	if err != nil {
		s.t.Fatal(err)
	}
	if got := objectNamed(s.t, result, object.Name); !yamlfile.Equal(got.Node(), object.With(path, value).Node()) {
		s.t.Errorf("the edit gave\n%s", got.YAML())
	}
	return fmt.Sprintf("%s %q", position(edit.Span), edit.Text)
}
