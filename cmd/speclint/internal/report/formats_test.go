package report

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	dom "golang.org/x/net/html"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

func validate(t *testing.T, schema string, document []byte) {
	t.Helper()
	parse := func(data []byte) any {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", parse([]byte(schema))); err != nil {
		t.Fatal(err)
	}
	if err := compiler.MustCompile("schema.json").Validate(parse(document)); err != nil {
		t.Error(err)
	}
}

func TestJSONGivesBackEveryCharacter(t *testing.T) {
	var report struct {
		Findings []struct{ Message, Path string }
	}
	// A YAML parser, so as not to check encoding/json against itself.
	if err := yaml.Unmarshal(write(t, "json", hostileRun(t)), &report); err != nil {
		t.Fatal(err)
	}
	check(t, "message", report.Findings[1].Message, hostile)
	check(t, "path", report.Findings[1].Path, hostileFile)
}

// The commands are taken apart as the runner does it: at the second ::, then at commas, and only then unescaped.
func TestGitHubCommands(t *testing.T) {
	unescape := func(s string) string {
		plain, err := url.PathUnescape(s)
		if err != nil {
			t.Fatal(err)
		}
		return plain
	}
	var commands []map[string]string
	for line := range strings.Lines(string(write(t, "github", hostileRun(t)))) {
		parts := regexp.MustCompile(`^::(\w+) (.*?)::(.*)\n$`).FindStringSubmatch(line)
		command := map[string]string{"level": parts[1], "message": unescape(parts[3])}
		for property := range strings.SplitSeq(parts[2], ",") {
			key, value, _ := strings.Cut(property, "=")
			command[key] = unescape(value)
		}
		commands = append(commands, command)
	}
	first, second := commands[0], commands[1]
	check(t, "levels, the most severe first", first["level"]+" "+second["level"], "error notice")
	check(t, "file", first["file"], "deploy/"+hostileFile)
	check(t, "lines", first["line"]+"-"+first["endLine"], "2-2")
	check(t, "message", strings.Split(first["message"], "\n")[0], shown)
	check(t, "title", second["title"], "own: rule, 1%")
}

func TestGitLabReport(t *testing.T) {
	// What GitLab's documentation requires of a Code Quality report.
	const schema = `{"type": "array", "items": {
		"required": ["description", "check_name", "fingerprint", "severity", "location"],
		"properties": {
			"fingerprint": {"type": "string", "minLength": 1},
			"severity": {"enum": ["info", "minor", "major", "critical", "blocker"]},
			"location": {"required": ["path", "lines"], "properties": {
				"path": {"type": "string", "pattern": "^[^./]"},
				"lines": {"required": ["begin"], "properties": {"begin": {"type": "integer", "minimum": 1}}}}}}}}`
	data := write(t, "gitlab", hostileRun(t))
	validate(t, schema, data)
	validate(t, schema, write(t, "gitlab", runOf(t, nil)))
	var issues []struct {
		Description string
		Location    struct{ Path string }
	}
	if err := json.Unmarshal(data, &issues); err != nil {
		t.Fatal(err)
	}
	check(t, "description", issues[1].Description, shown)
	check(t, "path", issues[1].Location.Path, "deploy/"+hostileFile)
}

func TestJUnitFailsWhatFailsTheRun(t *testing.T) {
	for failOn, want := range map[finding.Severity]string{
		finding.Error: "failed passed passed", finding.Note: "failed passed failed", "": "passed passed passed",
	} {
		run := hostileRun(t)
		run.FailOn = failOn
		suites, err := junit.Ingest(write(t, "junit", run))
		if err != nil {
			t.Fatal(err)
		}
		var statuses []string
		for _, suite := range suites {
			statuses = append(statuses, string(suite.Tests[0].Status))
		}
		check(t, "--fail-on "+string(failOn), strings.Join(statuses, " "), want)
		check(t, "suite", suites[0].Name, shown)
		check(t, "case", suites[0].Tests[0].Name, "invalid-manifest: "+shown)
	}
}

// textsOf renders Markdown as GitHub does, and returns the text of each element of a kind. It fails on any element that a
// manifest's text has brought in.
func textsOf(t *testing.T, source []byte) map[string][]string {
	t.Helper()
	var page bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := markdown.Convert(source, &page); err != nil {
		t.Fatal(err)
	}
	root, err := dom.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	ours := strings.Fields("html head body h2 h3 p table thead tbody tr th td br details summary ul li strong b pre code blockquote")
	texts := map[string][]string{}
	for node := range root.Descendants() {
		switch {
		case node.Type == dom.ElementNode && !slices.Contains(ours, node.Data):
			t.Errorf("the page has an element <%s>", node.Data)
		case strings.Contains(node.Data, "@all") && node.Parent.Data != "code":
			t.Errorf("the page mentions someone: %s", node.Data)
		case node.Type == dom.ElementNode && node.FirstChild != nil:
			texts[node.Data] = append(texts[node.Data], strings.ReplaceAll(node.FirstChild.Data, "\u200b", ""))
		}
	}
	return texts
}

func TestMarkdownRendersAsText(t *testing.T) {
	texts := textsOf(t, write(t, "markdown", hostileRun(t)))
	check(t, "cells", len(texts["td"]), 2+7)
	check(t, "headings", len(texts["h3"]), 1)
	check(t, "install", texts["td"][3], "✗ 3/5")
	if got := texts["strong"][0]; !strings.HasPrefix(shown, strings.Fields(got)[0]) {
		t.Errorf("the message is %q, want the start of %q", got, shown)
	}
}

func TestDiffInMarkdownRendersAsText(t *testing.T) {
	object := finding.Object{Kind: "Namespace", Name: hostile}
	diff := &lint.DiffReport{Diffs: []lint.Difference{{Environments: []string{hostile}, Objects: []lint.ObjectDiff{
		{Object: object, Action: lint.DiffRemoved, Loses: "everything"},
		{Object: object, Action: lint.DiffChanged, Restarts: true, Fields: []lint.FieldDiff{{Path: "a", After: new("````\n<img>\n```\n")}}},
	}}}}
	var page bytes.Buffer
	if err := DiffMarkdown(&page, diff); err != nil {
		t.Fatal(err)
	}
	texts := textsOf(t, page.Bytes())
	check(t, "blocks of code", len(texts["code"]), 1)
	check(t, "title", texts["b"][0], shown)
	check(t, "alerts", len(texts["blockquote"]), 1)
}

func TestMarkdownStaysUnderTheSizeOfAJobSummary(t *testing.T) {
	run := runOf(t, nil, slices.Repeat([]finding.Finding{{Severity: finding.Error, Message: strings.Repeat("x", 100_000)}}, 12)...)
	page := string(write(t, "markdown", run))
	if len(page) > 1<<20 || !strings.Contains(page, "Left out for size: 11 findings.") {
		t.Errorf("%d bytes, ending in %s", len(page), page[len(page)-100:])
	}
}
