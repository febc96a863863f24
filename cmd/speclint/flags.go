package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/project"
)

// flags hold what the command line says.
type flags struct {
	// project has the flags that choose what to check, and those that add to the configuration.
	project project.Options
	pull    project.PullOptions

	outputs       outputs
	colour        string
	verbose       bool
	since         string
	fix, diff     bool
	noFixes       bool
	writeBaseline bool
	together      bool
	verify        bool
	scenario      string
}

// A flagGroup declares flags that belong together. A flag's usage starts with the name of its value, in back quotes.
type flagGroup func(*pflag.FlagSet, *flags)

func (c command) flagSet(f *flags) *pflag.FlagSet {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.SortFlags = false
	for _, group := range c.flags {
		group(set, f)
	}
	set.StringVar(&f.project.CacheDir, "cache-dir", "", "`DIR`: where pulled charts and bases are kept")
	return set
}

// listFlag declares a flag that may be repeated. Its values are not split at commas, which paths and --set can hold.
func listFlag(set *pflag.FlagSet, into *[]string, name, short, usage string) {
	set.StringArrayVarP(into, name, short, nil, usage)
}

func inventoryFlag(set *pflag.FlagSet, f *flags) {
	listFlag(set, &f.project.Inventory, "inventory", "i", "`FILE`: a file that describes the cluster; repeatable")
}

func renderFlags(set *pflag.FlagSet, f *flags) {
	listFlag(set, &f.project.Values, "values", "f", "`FILE`: a values file that overrides each chart's own")
	listFlag(set, &f.project.Set, "set", "", "`KEY=VALUE`: one value for charts")
	listFlag(set, &f.project.SetString, "set-string", "", "`KEY=VALUE`: like --set, but always a string")
	listFlag(set, &f.project.SetJSON, "set-json", "", "`KEY=JSON`: like --set, with the value in JSON")
	listFlag(set, &f.project.SetFile, "set-file", "", "`KEY=FILE`: like --set, with the value read from a file")
	listFlag(set, &f.project.SetLiteral, "set-literal", "", "`KEY=TEXT`: like --set, with the text taken literally")
	set.Var(helmVersionChoice(&f.project.HelmVersion), "helm-version", "`N`: render charts as Helm 3 or 4 does")
	set.StringVarP(&f.project.Namespace, "namespace", "n", "", "`NAME`: the namespace of objects that name none")
	set.StringVar(&f.project.Release, "release", "", "`NAME`: the name of the Helm release")
	set.StringVar(&f.project.KubeVersion, "kube-version", "", "`VERSION`: the Kubernetes version that charts see")
	set.StringSliceVar(&f.project.APIVersions, "api-versions", nil, "`LIST`: further API versions that charts see")
	listFlag(set, &f.project.ChartDirs, "chart-dir", "", "`DIR`: a directory of charts to take dependencies from")
	switchFlag(set, &f.project.CIValues, "ci-values", "also render each chart's ci/*-values.yaml")
	listFlag(set, &f.project.Exclude, "exclude", "", "`PATTERN`: paths to leave out")
	set.StringArrayVarP(&f.project.Targets, "target", "t", nil, "`NAME`: check only this target or environment")
	switchFlag(set, &f.project.Environments, "environments", "follow Argo CD, Flux, helmfile (default true)")
}

func ruleFlags(set *pflag.FlagSet, f *flags) {
	presets := stringChoice(&f.project.Preset, "recommended", "security", "all", "none")
	set.Var(presets, "preset", "`NAME`: recommended (default), security, all or none")
	listFlag(set, &f.project.Policies, "policy", "p", "`DIR`: your own policies, in Rego or CEL")
	dataFlag(set, f)
	listFlag(set, &f.project.PolicyNamespaces, "policy-namespace", "", "`NAME`: a conftest package to run; * for all")
	switchFlag(set, &f.project.Combine, "combine", "give conftest policies all objects at once")
}

func dataFlag(set *pflag.FlagSet, f *flags) {
	listFlag(set, &f.project.Data, "data", "", "`PATH`: data for policies")
}

func testFlags(set *pflag.FlagSet, f *flags) {
	dataFlag(set, f)
	set.BoolVarP(&f.verbose, "verbose", "v", false, "list the tests that pass too")
}

func reportFlags(set *pflag.FlagSet, f *flags) {
	var names []string
	for _, format := range report.Formats() {
		names = append(names, format.Name)
	}
	outputFlags(set, f, names...)
	levels := stringChoice(&f.project.FailOn, "error", "warning", "note", "never")
	set.Var(levels, "fail-on", "`LEVEL`: error (default), warning, note or never")
	switchFlag(set, &f.project.Strict, "strict", "make an error of what could not be checked")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "show notes, and what was skipped")
}

func changeFlags(set *pflag.FlagSet, f *flags) {
	set.BoolVar(&f.project.Changed, "changed", false, "treat PATHs as the files that a commit changes")
	set.StringVar(&f.since, "since", "", "`REF`: report only what is new since this git revision")
	set.StringVar(&f.project.Baseline, "baseline", "", "`FILE`: leave out the findings that it records")
	set.BoolVar(&f.writeBaseline, "write-baseline", false, "record today's findings in the baseline")
	set.BoolVar(&f.fix, "fix", false, "apply the checked fixes that are plain edits")
	set.BoolVar(&f.diff, "diff", false, "print what --fix would change; write nothing")
	set.BoolVar(&f.noFixes, "no-fixes", false, "do not look for fixes, which is faster")
}

func planFlags(set *pflag.FlagSet, f *flags) {
	listingFlags(set, f)
	togetherFlag(set, f)
	set.BoolVarP(&f.verbose, "verbose", "v", false, "draw every node, and list what was skipped")
}

func needsFlags(set *pflag.FlagSet, f *flags) {
	outputFlags(set, f, "text", "json", "inventory")
	var scenarios []string
	for _, scenario := range finding.Scenarios() {
		scenarios = append(scenarios, string(scenario))
	}
	set.Var(stringChoice(&f.scenario, scenarios...), "scenario", "`NAME`: print the inventory for this scenario alone")
	togetherFlag(set, f)
	set.BoolVarP(&f.verbose, "verbose", "v", false, "list what was skipped")
}

func togetherFlag(set *pflag.FlagSet, f *flags) {
	set.BoolVar(&f.together, "together", false, "place everything on one cluster")
}

func listingFlags(set *pflag.FlagSet, f *flags) { outputFlags(set, f, "text", "json") }

func outputFlags(set *pflag.FlagSet, f *flags, formats ...string) {
	f.outputs.formats = formats
	set.Var(&choice{formats, f.outputs.add}, "format", "`NAME[=FILE]`: "+suggest.OneOf(formats))
	set.Var(stringChoice(&f.colour, "auto", "always", "never"), "color", "`WHEN`: auto (default), always or never")
}

func configFlags(set *pflag.FlagSet, f *flags) {
	set.StringVar(&f.project.ConfigFile, "config", "", "`FILE`: read this in place of the nearest .speclint.yaml")
	set.StringArrayVar(&f.project.Limits, "limit", nil, "`NAME=VALUE`: change a limit, such as render-time=2m")
}

// A choice is the value of a flag that takes one of a few words, which completion offers.
type choice struct {
	words []string
	set   func(string) error
}

func (c *choice) Set(value string) error { return c.set(value) }
func (*choice) String() string           { return "" }
func (*choice) Type() string             { return "string" }

// switchFlag declares a boolean flag that leaves *into nil unless it is given, so that --NAME=false can override the file.
func switchFlag(set *pflag.FlagSet, into **bool, name, usage string) {
	set.BoolFunc(name, usage, func(value string) error {
		on, err := strconv.ParseBool(value)
		*into = &on
		return err
	})
}

func stringChoice(into *string, words ...string) *choice {
	return &choice{words, func(value string) error {
		*into = value
		return oneOf(value, words)
	}}
}

func helmVersionChoice(into *int) *choice {
	words := []string{"3", "4"}
	return &choice{words, func(value string) error {
		*into, _ = strconv.Atoi(value) // oneOf refuses what is no number
		return oneOf(value, words)
	}}
}

func oneOf(word string, words []string) error {
	if !slices.Contains(words, word) {
		return errors.New("use " + suggest.OneOf(words))
	}
	return nil
}

// flagError says what was found on the command line, and what belongs there.
func (c command) flagError(set *pflag.FlagSet, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s is %q; %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if name, near := suggest.Nearest(unknown.GetSpecifiedName(), names); near {
			return fmt.Errorf("%w; did you mean --%s?", err, name)
		}
	}
	return fmt.Errorf("%w; see speclint %s --help", err, c.name)
}
