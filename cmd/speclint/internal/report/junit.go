package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr,omitempty"`
	Line      int           `xml:"line,attr,omitempty"`
	Failure   *junitFailure `xml:"failure"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each unit and a case for each finding, which fails if the finding fails the run.
// A unit with no finding has one case that passes, since an empty suite is an error to some readers.
func writeJUnit(w io.Writer, run *Run) error {
	report := junitReport{junitTotals: junitTotals{Name: "speclint"}}
	suites := map[string]*junitSuite{}
	suite := func(name string) *junitSuite {
		if suites[name] == nil {
			suites[name] = &junitSuite{junitTotals: junitTotals{Name: term.Escape(name)}}
			report.Suites = append(report.Suites, suites[name])
		}
		return suites[name]
	}
	for _, unit := range run.Units {
		suite(unit.Name)
	}
	for i := range run.Findings {
		f := &run.Findings[i]
		units := f.Units
		if len(units) == 0 {
			units = []string{report.Name}
		}
		for _, unit := range units {
			suite(unit).add(run.junitCaseOf(f))
		}
	}
	for _, s := range report.Suites {
		if s.Tests == 0 {
			s.add(junitCase{Name: "no findings"})
		}
		report.Tests += s.Tests
		report.Failures += s.Failures
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (s *junitSuite) add(c junitCase) {
	c.ClassName = s.Name
	s.Cases = append(s.Cases, c)
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
}

func (r *Run) junitCaseOf(f *finding.Finding) junitCase {
	c := junitCase{Name: term.Escape(f.Rule + ": " + f.Headline()), File: term.Escape(f.File), Line: f.Line}
	text := term.Escape(f.Position()) + ": " + string(f.Severity) + ": " + r.describe(f, fromDir)
	if r.FailOn != "" && f.Severity.AtLeast(r.FailOn) {
		c.Failure = &junitFailure{Type: string(f.Severity), Message: term.Escape(f.Message), Text: text}
	} else {
		c.Output = text
	}
	return c
}
