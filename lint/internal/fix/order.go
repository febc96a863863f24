package fix

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/render/manifest"
)

// An order is a fix's place among those for one finding. It follows the rank, but prefers what the author can do in a values file.
type order int

const (
	correctsIt order = iota
	keepsIntent
	loosensByValues
	growsCluster
	loosensByEdit
	changesTemplate
	dropsSomething
	sharesNodes
)

// orderOf returns the order of a fix with a given rank. asValues says that it is made by setting a chart's values.
func orderOf(r rank, asValues bool) order {
	if r == loosens && asValues {
		return loosensByValues
	}
	return [...]order{
		corrects: correctsIt, keeps: keepsIntent, grows: growsCluster, loosens: loosensByEdit, drops: dropsSomething, shares: sharesNodes,
	}[r]
}

func (v verified) order() order {
	asValues := len(v.writing.settings) > 0 && !v.writing.changesCluster
	o := orderOf(v.rank, asValues)
	if v.rank == drops && v.staysAvailable && asValues {
		o = loosensByValues
	}
	if v.writing.needsTemplate {
		return max(o, changesTemplate)
	}
	return o
}

func isFromChart(object *manifest.Object) bool {
	source := writeback.SourceOf(object)
	return source != nil && source.IsChart()
}

// sortRemedies sorts remedies by the best order that their fixes can have.
func sortRemedies(remedies []remedy, inChart bool) {
	slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(orderOf(a.rank, inChart), orderOf(b.rank, inChart)) })
}

func sortByOrder(found []verified) {
	slices.SortStableFunc(found, func(a, b verified) int { return cmp.Compare(a.order(), b.order()) })
}

// withFix adds a fix to those that were found, and keeps only the best on each topic.
func withFix(found []verified, solved verified) []verified {
	found = append(found, solved)
	sortByOrder(found)
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(v verified) bool {
		repeated := seen[v.topic]
		seen[v.topic] = true
		return repeated
	})
}

// enough reports whether there are enough good fixes that none is needed which gives up a constraint. A fix that needs a
// change of template does not count, as the author may be unable to make it.
func enough(found []verified) bool {
	usable := slices.DeleteFunc(slices.Clone(found), func(v verified) bool { return v.writing.needsTemplate })
	return len(usable) >= leastFixes || len(usable) > 0 && usable[0].automatic
}
