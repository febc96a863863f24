package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A transfer is a step that copies a field of one object to a field of the same or another.
type transfer struct {
	from, to field
	// splices is set if the copy goes into a string, and leaves the rest of that.
	splices bool
	at      place
}

// A field is where a transfer reads or writes. An empty kind or name stands for any.
type field struct {
	resid.ResId
	path []string
}

// overlaps reports whether one field may hold the other. Items of lists are not told apart.
func (f field) overlaps(g field) bool {
	same := func(a, b string) bool { return a == b || a == "" || b == "" }
	isItem := func(step string) bool {
		return strings.HasPrefix(step, "[") || strings.Trim(step, "*-0123456789") == ""
	}
	length := min(len(f.path), len(g.path))
	return same(f.Kind, g.Kind) && slices.EqualFunc(f.path[:length], g.path[:length], func(a, b string) bool {
		return a == b || isItem(a) && isItem(b)
	})
}

// boundsGrowth refuses a build whose copies feed each other. Thirty lines that each copy a field into itself would fill
// any machine's memory, and kustomize cannot be stopped.
func (b *build) boundsGrowth() bool {
	// A copy can at most add what it reads, which is its source and all that was copied into that.
	const mostCopies = 1 << 12
	var earlier []transfer
	var copies []int
	for _, in := range slices.Backward(b.instances) {
		for _, s := range slices.Concat(in.steps, in.pluginSteps) {
			t, ok := transferOf(s)
			if !ok {
				continue
			}
			count := 1
			for i, e := range earlier {
				if e.to.overlaps(t.from) {
					count = feed(count, copies[i], e, t)
				}
			}
			if count > mostCopies {
				b.log.Fail(t.at.span(), "copies of copies could make this field grow beyond the limit of %d times its size", mostCopies)
				return false
			}
			earlier, copies = append(earlier, t), append(copies, count)
		}
	}
	return true
}

// feed returns the size of the field that t reads, after e has written to that field. A copy that replaces the whole field
// adds nothing.
func feed(count, written int, e, t transfer) int {
	if len(e.to.path) <= len(t.from.path) && !e.splices {
		return max(count, written)
	}
	return count + written
}

func transferOf(s step) (transfer, bool) {
	switch s := s.(type) {
	case replacement:
		return s.transfer, true
	case operation:
		if op := yamlfile.String(s.at.node(), "op"); op == "copy" || op == "move" {
			return transfer{from: field{path: s.pointer("from")}, to: field{path: s.pointer("path")}, at: s.at}, true
		}
	}
	return transfer{}, false
}
