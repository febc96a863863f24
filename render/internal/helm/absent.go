package helm

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// hasOtherVersions reports whether a dependency in use is not of the version that was asked for.
func (r *rendering) hasOtherVersions() bool {
	return r.root != nil && slices.ContainsFunc(r.root.All(), func(c *values.Chart) bool { return r.standIns[c] != "" && !c.Absent })
}

// howToGet is the remedy for a dependency that is absent.
func howToGet(c *values.Chart) string {
	if c.Remote.Kind != "" {
		return "run `speclint pull`"
	}
	return howToGetByHand(c.Requirement)
}

// howToGetByHand is the remedy for a dependency that cannot be pulled. Baselines know every absent dependency by it.
func howToGetByHand(requirement *chart.Dependency) string {
	switch scheme, _, _ := strings.Cut(requirement.Repository, "://"); scheme {
	case "oci", "http", "https":
		return "run `helm dependency build`; or " + unitlog.HelmPullAdvice(requirement.Repository, requirement.Name, requirement.Version)
	case "file":
		return "correct the path, or name a directory that holds the chart with --chart-dir"
	default:
		return "run `helm dependency build`, or name a directory that holds the chart with --chart-dir"
	}
}

// noteStandIns reports the enabled dependencies that were left out, or that were used in another version than the one asked
// for. Aliases of one dependency share a note. It also records the remotes of all that are enabled.
func (r *rendering) noteStandIns() {
	var noted []string
	for _, c := range r.root.All() {
		r.log.Use(c.Remote)
		message, ok := r.standIns[c]
		if !ok || slices.Contains(noted, message) {
			continue
		}
		noted = append(noted, message)
		var dependents []dependent
		for _, alias := range r.root.All() {
			if r.standIns[alias] == message {
				dependents = append(dependents, r.dependents[alias]...)
			}
		}
		switch {
		case !c.Absent:
			r.log.Problems = append(r.log.Problems, manifest.Problem{Rule: manifest.MissingDependency, Message: message, At: c.At})
			continue
		case c.Remote.Kind != "":
			r.log.LeaveOutRemote(c.At, c.Remote, "%s", message+listDependents(dependents))
		default:
			r.log.LeaveOut(c.At, "%s; %s", message+listDependents(dependents), howToGet(c))
		}
		// Baselines know the note without the templates that only print or require one of the dependency's values.
		known := slices.DeleteFunc(slices.Clone(r.dependents[c]), func(d dependent) bool {
			return d.cause == template.Blank || d.cause == template.Required
		})
		r.log.Formerly(message + listDependents(known) + "; " + howToGetByHand(c.Requirement))
	}
}

// A dependent is a template that was left out with an absent dependency.
type dependent struct {
	name  string
	cause template.Cause
}

func listDependents(dependents []dependent) string {
	var names []string
	for _, d := range dependents {
		names = append(names, d.name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) > 3:
		return fmt.Sprintf(", with the templates that need it (%s and %d more)", strings.Join(names[:3], ", "), len(names)-3)
	case len(names) > 0:
		return fmt.Sprintf(", with the templates that need it (%s)", strings.Join(names, ", "))
	}
	return ""
}

// leaveOut reports whether a template that failed should be left out, because it only lacks a dependency that is not at
// hand. That is not the chart's fault. If the dependency is a library chart, no template would be left, so the failure
// stands.
func (r *rendering) leaveOut(name string, err *template.Error) bool {
	absent := r.absentFor(err)
	if absent == nil || isNotes(name) {
		return absent != nil
	}
	if err.Cause == template.Undefined && r.seemsLibrary(absent) {
		return false
	}
	_, within, _ := strings.Cut(name, "/")
	r.dependents[absent] = append(r.dependents[absent], dependent{within, err.Cause})
	return true
}

// seemsLibrary reports whether an absent dependency has no condition and no values, as a library chart has not.
func (r *rendering) seemsLibrary(absent *values.Chart) bool {
	return absent.Requirement.Condition == "" && !r.sources.stack.Configures(absent)
}

// absentFor returns a missing dependency that could explain an error, or nil. A chart's named templates need not start with
// the chart's name, so any missing dependency may define an undefined template. A library chart is the likeliest, and after
// that the first dependency listed.
func (r *rendering) absentFor(err *template.Error) (absent *values.Chart) {
	lacksValue := err.Cause == template.Unset || err.Cause == template.Blank || err.Cause == template.Required
	for _, c := range r.root.All() {
		switch {
		case !c.Absent:
		case err.Cause == template.Undefined && strings.Contains(err.Message, c.Requirement.Name),
			lacksValue && slices.Contains(err.Key[:max(0, len(err.Key)-1)], c.Name):
			return c
		case err.Cause == template.Undefined && err.Nearest == "" && (absent == nil || r.seemsLibrary(c) && !r.seemsLibrary(absent)):
			absent = c
		}
	}
	return absent
}
