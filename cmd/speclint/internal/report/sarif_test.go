package report

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/speclint/speclint/lint/finding"
)

// readSARIF holds data against the 2.1.0 schema, and reads it with go-sarif.
func readSARIF(t *testing.T, data []byte) *sarif.Run {
	t.Helper()
	// The module has the schema, but offers it only for a log that has been through its own types, which mend what is missing.
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "pkg", "report", "v210", "sarif", "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	validate(t, string(source[bytes.IndexByte(source, '`')+1:bytes.LastIndexByte(source, '`')]), data)

	log, err := sarif.FromBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	check(t, "runs", len(log.Runs), 1)
	return log.Runs[0]
}

func bounds(r *sarif.Region) string {
	return fmt.Sprintf("%d:%d-%d:%d", *r.StartLine, *r.StartColumn, *r.EndLine, *r.EndColumn)
}

func TestSARIFResults(t *testing.T) {
	run := readSARIF(t, write(t, "sarif", hostileRun(t)))
	for _, result := range run.Results {
		check(t, "rule at ruleIndex", *run.Tool.Driver.Rules[result.RuleIndex].ID, *result.RuleID)
	}
	check(t, "a notification for what was not checked", len(run.Invocations[0].ToolExecutionNotifications), 1)
	result := run.Results[0]
	check(t, "locations", len(result.Locations), 1)
	place := result.Locations[0].PhysicalLocation
	check(t, "uri", *place.ArtifactLocation.URI, "deploy/a:%20b,c%25%C3%A9%23%3F.yaml")
	if uri, err := url.Parse(*place.ArtifactLocation.URI); err != nil || uri.Path != "deploy/"+hostileFile {
		t.Errorf("the URI reads as %v, %v", uri, err)
	}
	check(t, "region, cut to its first line", bounds(place.Region), "2:3-2:26")
	check(t, "region of a finding with no line", bounds(run.Results[1].Locations[0].PhysicalLocation.Region), "1:1-1:1")
	check(t, "fingerprint", result.PartialFingerprints["speclint/v1"], "f2")

	lines := strings.Split(*result.Message.Text, "\n")
	check(t, "message", strings.NewReplacer(`\\`, `\`, `\[`, "[", `\]`, "]", "{{", "{", "}}", "}").Replace(lines[0]), shown)
	check(t, "the message makes no link", strings.Contains(lines[0], "[a]("), false)
	check(t, "the related location is linked", strings.Contains(lines[1], ":1](1): "), true)
	check(t, "its ID", result.RelatedLocations[0].ID, 1)

	check(t, "fixes that are edits", len(result.Fixes), 1)
	replacement := result.Fixes[0].ArtifactChanges[0].Replacements[0]
	check(t, "fix", bounds(replacement.DeletedRegion)+" "+*replacement.InsertedContent.Text, "2:3-3:2 x\ny")
}

func TestSARIFOfACleanRunHasRulesAndNoResults(t *testing.T) {
	data := write(t, "sarif", runOf(t, nil))
	check(t, "empty results", bytes.Contains(data, []byte(`"results": []`)), true)
	secure := 0
	for _, rule := range readSARIF(t, data).Tool.Driver.Rules {
		if *rule.Help.Markdown == "" || *rule.Help.Text == "" || *rule.FullDescription.Text == "" ||
			rule.Properties.Properties["precision"] == nil {
			t.Errorf("%s lacks help or precision", *rule.ID)
		}
		_, rated := rule.Properties.Properties["security-severity"]
		check(t, *rule.ID+" has security-severity", rated, slices.Contains(rule.Properties.Tags, "security"))
		if rated {
			secure++
		}
	}
	check(t, "there are security rules", secure > 0, true)
}

func TestSARIFKeepsTheMostSevereWithinLimits(t *testing.T) {
	var findings []finding.Finding
	for i := range 300 {
		noise := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, i)))
		findings = append(findings, finding.Finding{Rule: "r", Severity: finding.Note, Message: noise, Span: span("a", 1, 1)})
	}
	findings[299].Severity = finding.Error
	whole := gzippedSize(write(t, "sarif", runOf(t, nil, findings...)))

	for name, limits := range map[string]sarifLimits{"count": {10, 1 << 30}, "size": {1000, whole - 5000}} {
		run, warning := runOf(t, nil, findings...), ""
		run.Warn = func(message string) { warning = message }
		var out bytes.Buffer
		if err := writeSARIFWithin(&out, run, limits); err != nil {
			t.Fatal(err)
		}
		log := readSARIF(t, out.Bytes())
		check(t, name+": within limits", len(log.Results) <= limits.results && gzippedSize(out.Bytes()) <= limits.gzipped, true)
		check(t, name+": first result", log.Results[0].Level, "error")
		check(t, name+": warning", warning,
			fmt.Sprintf("the SARIF report holds the %d most severe of 300 findings, to stay within GitHub's limits", len(log.Results)))
		check(t, name+": notification", *log.Invocations[0].ToolExecutionNotifications[0].Message.Text, warning)
	}
}
