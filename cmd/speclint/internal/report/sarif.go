package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// sarifLimits bound a log. GitHub refuses the whole of one that is over either.
type sarifLimits struct{ results, gzipped int }

// writeSARIF writes a SARIF 2.1.0 log of one run, in the part of the standard that GitHub code scanning reads.
func writeSARIF(w io.Writer, run *Run) error {
	// Under GitHub's 10 MB, because its upload action adds a fingerprint to each result.
	return writeSARIFWithin(w, run, sarifLimits{results: 25_000, gzipped: 9_000_000})
}

func writeSARIFWithin(w io.Writer, run *Run, limits sarifLimits) error {
	findings := mostSevereFirst(run.Findings)
	kept := min(len(findings), limits.results)
	for {
		notice := ""
		if kept < len(findings) {
			notice = fmt.Sprintf("the SARIF report holds the %d most severe of %d findings, to stay within GitHub's limits",
				kept, len(findings))
		}
		var out bytes.Buffer
		if err := JSON(&out, run.sarif(findings[:kept], notice)); err != nil {
			return err
		}
		if kept > 0 && out.Len() > limits.gzipped {
			if size := gzippedSize(out.Bytes()); size > limits.gzipped {
				kept = int(0.95 * float64(kept) * float64(limits.gzipped) / float64(size))
				continue
			}
		}
		if notice != "" {
			run.Warn(notice)
		}
		_, err := out.WriteTo(w)
		return err
	}
}

func gzippedSize(data []byte) int {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write(data) // a buffer takes all
	_ = zipper.Close()
	return out.Len()
}

func (r *Run) sarif(findings []finding.Finding, notice string) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	invocation := sarifInvocation{ExecutionSuccessful: true}
	if notice != "" {
		invocation.Notifications = []sarifNotification{{Level: "warning", Message: sarifText{Text: notice}}}
	}
	for _, skip := range r.unchecked() {
		message := sarifText{Text: sarifLiteral(r.fromRoot(skip.Path) + " was not checked: " + skip.Reason)}
		invocation.Notifications = append(invocation.Notifications, sarifNotification{Level: "warning", Message: message})
	}
	run.Invocations = []sarifInvocation{invocation}

	driver := &run.Tool.Driver
	*driver = sarifDriver{
		Name: "speclint", Version: r.Version, InformationURI: "https://github.com/speclint/speclint", Rules: []sarifRule{},
	}
	index := map[string]int{}
	list := func(id string, severity finding.Severity) int {
		if _, listed := index[id]; !listed {
			index[id] = len(driver.Rules)
			driver.Rules = append(driver.Rules, r.sarifRule(id, severity))
		}
		return index[id]
	}
	for _, rule := range r.Policies.Rules() {
		if rule.Enabled {
			list(rule.ID, rule.Severity)
		}
	}
	for i := range findings {
		f := &findings[i]
		run.Results[i] = r.sarifResult(f, list(f.Rule, f.Severity))
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// sarifRule describes a rule. severity is for one that the catalogue does not have, as when a policy names its own findings.
func (r *Run) sarifRule(id string, severity finding.Severity) sarifRule {
	page, err := r.Policies.Explain(id)
	if err != nil {
		page = lint.Explanation{Rule: lint.Rule{ID: id, Severity: severity}}
	}
	title := cmp.Or(page.Title, id)
	text := cmp.Or(strings.TrimSpace(page.Text), title)
	summary, _, _ := strings.Cut(text, "\n\n")
	help := sarifText{Text: term.EscapeLines(text), Markdown: text}
	if err != nil || page.Source.File != "" {
		// A user's rule comes with the manifests, and is no more trusted.
		help.Markdown = markdownText(text)
	}

	rule := sarifRule{ID: id, Help: help, Short: sarifDescription(title), Full: sarifDescription(summary)}
	rule.Default.Level = string(page.Severity)
	tags := slices.Compact([]string{"kubernetes", cmp.Or(page.Category, "custom")})
	rule.Properties = sarifRuleProperties{Tags: tags, Precision: page.Precision}
	if page.SecuritySeverity > 0 {
		rule.Properties.SecuritySeverity = strconv.FormatFloat(page.SecuritySeverity, 'f', 1, 64)
		if page.Category != "security" {
			rule.Properties.Tags = append(rule.Properties.Tags, "security")
		}
	} else {
		rule.Properties.ProblemSeverity = strings.Replace(string(page.Severity), "note", "recommendation", 1)
	}
	return rule
}

// sarifDescription returns text as one line, within the 1,024 characters that GitHub takes.
func sarifDescription(text string) sarifText {
	runes := []rune(term.Escape(strings.Join(strings.Fields(text), " ")))
	if len(runes) > 1000 {
		runes = append(runes[:1000], '…')
	}
	return sarifText{Text: string(runes)}
}

func (r *Run) sarifResult(f *finding.Finding, ruleIndex int) sarifResult {
	result := sarifResult{
		RuleID: f.Rule, RuleIndex: ruleIndex, Level: string(f.Severity),
		Locations: []sarifLocation{r.sarifLocation(0, f.Span, f.Label)},
		// Not primaryLocationLineHash: GitHub's upload action computes that itself, and warns of any other value.
		Fingerprints: map[string]string{"speclint/v1": f.Fingerprint},
	}
	lines := []string{sarifLiteral(f.Message)}
	for i, related := range f.Related {
		result.Related = append(result.Related, r.sarifLocation(i+1, related.Span, related.Message))
		// GitHub shows a related location only where the message links to it.
		related.File = r.fromRoot(related.File)
		link := fmt.Sprintf("[%s](%d)", bracketed.Replace(sarifPlain(related.Position())), i+1)
		lines = append(lines, strings.TrimSuffix(link+": "+sarifLiteral(related.Message), ": "))
	}
	for _, line := range slices.Concat(r.details(f), fixes(f)) {
		lines = append(lines, sarifLiteral(line))
	}
	result.Message.Text = strings.Join(lines, "\n")
	for _, fix := range f.Fixes {
		if fix.Checked && len(fix.Edits) > 0 {
			result.Fixes = append(result.Fixes, r.sarifFix(fix))
		}
	}
	return result
}

var bracketed = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

// sarifPlain doubles braces, which in a message would mark a placeholder.
func sarifPlain(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(term.Escape(s), "{", "{{"), "}", "}}")
}

// sarifLiteral also keeps s from being read as an embedded link.
func sarifLiteral(s string) string {
	if strings.Contains(s, "](") {
		return bracketed.Replace(sarifPlain(s))
	}
	return sarifPlain(s)
}

func (r *Run) sarifLocation(id int, span manifest.Span, label string) sarifLocation {
	physical := sarifPhysical{Artifact: r.sarifArtifact(span.File), Region: sarifRegionOf(r.firstLine(span))}
	location := sarifLocation{ID: id, Physical: physical}
	if label != "" {
		location.Message = &sarifText{Text: sarifLiteral(label)}
	}
	return location
}

func (r *Run) sarifArtifact(file string) sarifArtifact {
	path := r.fromRoot(file)
	if filepath.IsAbs(path) { // on another drive than the repository
		return sarifArtifact{URI: (&url.URL{Scheme: "file", Path: "/" + path}).String()}
	}
	// String escapes the path, and keeps a colon in its first segment from being read as a scheme.
	return sarifArtifact{URI: (&url.URL{Path: path}).String(), Base: "%SRCROOT%"}
}

func sarifRegionOf(s manifest.Span) sarifRegion {
	return sarifRegion{StartLine: s.Line, StartColumn: s.Column, EndLine: s.EndLine, EndColumn: s.EndColumn}
}

func (r *Run) sarifFix(fix finding.Fix) sarifFix {
	out := sarifFix{Description: sarifText{Text: sarifLiteral(fix.Description)}}
	for _, edit := range fix.Edits {
		artifact := r.sarifArtifact(edit.File)
		i := slices.IndexFunc(out.Changes, func(c sarifChange) bool { return c.Artifact == artifact })
		if i < 0 {
			i, out.Changes = len(out.Changes), append(out.Changes, sarifChange{Artifact: artifact})
		}
		replacement := sarifReplacement{Deleted: sarifRegionOf(edit.Span), Inserted: sarifText{Text: edit.Text}}
		out.Changes[i].Replacements = append(out.Changes[i].Replacements, replacement)
	}
	return out
}
