package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
)

// joinByCause joins the groups of entries that one line of an environment's sources causes: a template's loop, a helper or a
// patch can put one mistake into many objects. Outside environments, each object keeps its own finding.
func joinByCause(groups [][]*entry) [][]*entry {
	deployed := map[mergeKey]bool{}
	for _, group := range groups {
		key, ok := group[0].causeKey()
		if ok && slices.ContainsFunc(group, func(e *entry) bool { return e.from.deployment.hasReleases }) {
			deployed[key] = true
		}
	}
	var joined [][]*entry
	position := map[mergeKey]int{}
	for _, group := range groups {
		key, ok := group[0].causeKey()
		if i, known := position[key]; ok && known {
			joined[i] = append(joined[i], group...)
			continue
		}
		if ok && deployed[key] {
			position[key] = len(joined)
		}
		joined = append(joined, group)
	}
	return joined
}

// causeKey returns what the entry has in common with the others of its cause. ok is false if it must stay apart: it has no
// line, or it is a workload's own shortfall, which has its own counts and fixes.
func (e *entry) causeKey() (key mergeKey, ok bool) {
	if e.Line == 0 || e.Object == nil || e.Fit != nil && e.Severity != finding.Note {
		return mergeKey{}, false
	}
	key = e.mergeKeys()[1]
	key.kind = ""
	// Unknown fields side by side that all come from one line are one mistake, such as toYaml of the wrong map.
	if causes := e.fault.Causes; e.Rule == fault.InvalidManifest && e.Severity == finding.Warning && len(causes) > 0 {
		if path := causes[0].Path; len(path) > 1 {
			key.text, key.at = strings.Join(path[:len(path)-1], "."), firstLine(e.Span)
		}
	}
	return key, true
}

// addOtherMessages lists what the entries that were joined with e say of other fields.
func (e *entry) addOtherMessages(group []*entry) {
	if e.Rule != fault.InvalidManifest {
		return
	}
	own := e.mergeKeys()
	seen := map[string]bool{own[0].text: true, own[1].text: true}
	var messages []string
	for _, other := range group {
		if keys := other.mergeKeys(); !seen[keys[0].text] && !seen[keys[1].text] {
			seen[keys[0].text], seen[keys[1].text] = true, true
			messages = append(messages, other.fault.Message)
		}
	}
	if len(messages) > 0 {
		e.Details = append(e.Details, "also: "+strings.Join(firstFew(messages), "; "))
	}
}

// firstFew cuts a long list short, and ends it with the number that was cut.
func firstFew(items []string) []string {
	const most = 8
	if len(items) > most {
		return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return items
}
