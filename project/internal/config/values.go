package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
)

// Strings is a list, which may be written as its only item.
type Strings []string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Strings) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	if json.Unmarshal(data, (*[]string)(s)) != nil {
		return errors.New("it must be a string or a list of strings")
	}
	*s = slices.DeleteFunc(*s, func(item string) bool { return item == "" })
	return nil
}

// Paths are Strings that are written relative to the file.
type Paths = Strings

// A Level is the least severity that fails a run.
type Level string

// Choices lists the levels.
func (Level) Choices() []string { return []string{"error", "warning", "note", "never"} }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) error { return choose(l, text) }

// Severity returns the level as a severity, which is empty for never.
func (l Level) Severity() finding.Severity {
	if l == "never" {
		return ""
	}
	return finding.Severity(l)
}

// A Preset is a set of built-in rules.
type Preset string

// Choices lists the presets.
func (Preset) Choices() []string { return []string{"recommended", "security", "all", "none"} }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Preset) UnmarshalText(text []byte) error { return choose(p, text) }

// A Severity is what a rule is set to.
type Severity string

// The severities that are not a finding's.
const (
	On  Severity = "on" // at the rule's own severity
	Off Severity = "off"
)

// Choices lists the severities.
func (Severity) Choices() []string {
	return []string{"error", "warning", "note", string(On), string(Off)}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Severity) UnmarshalText(text []byte) error {
	// YAML 1.1 reads on and off as booleans.
	if word, ok := map[string]Severity{"true": On, "false": Off}[string(text)]; ok {
		text = []byte(word)
	}
	return choose(s, text)
}

func choose[T interface {
	~string
	Choices() []string
}](into *T, text []byte) error {
	if choices := (*into).Choices(); !slices.Contains(choices, string(text)) {
		return errors.New("use " + suggest.OneOf(choices))
	}
	*into = T(text)
	return nil
}

// A Size is a number of bytes.
type Size int64

// SizePattern is what a size looks like.
const SizePattern = `^([1-9][0-9]*) ?(?:([KMG])iB?)?$`

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	parts := regexp.MustCompile(SizePattern).FindStringSubmatch(string(text))
	if parts == nil {
		return errors.New("it must be a size, such as 512Ki, 64Mi or 2Gi")
	}
	shift := map[string]int{"K": 10, "M": 20, "G": 30}[parts[2]]
	n, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil || n >= math.MaxInt64>>shift {
		return errors.New("it is too large")
	}
	*s = Size(n << shift)
	return nil
}

// A Count is a number above zero.
type Count int

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 {
		return errors.New("it must be a whole number above zero")
	}
	*c = Count(n)
	return nil
}

// Set changes one limit, given as name=value.
func (l *Limits) Set(setting string) error {
	name, value, ok := strings.Cut(setting, "=")
	if !ok {
		return errors.New("write it as NAME=VALUE, such as render-time=2m")
	}
	documents, err := yamlfile.Parse("", fmt.Appendf(nil, "%q: %q", name, value), yamlfile.Limits{})
	if err == nil {
		err = documents[0].Decode(l)
	}
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		return errors.New(fault.Cause)
	}
	if err == nil && min(l.RenderTime, l.PolicyTime) < 0 {
		return errors.New("a time cannot be negative")
	}
	return err
}
