package fix

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
)

// A rank says how much of the author's intent a remedy gives up. The lower, the better.
type rank int

const (
	corrects rank = iota // makes the manifest say what it was meant to
	keeps                // reaches the same end in another way
	grows                // leaves the manifest alone, at the price of a larger cluster or quota
	loosens              // keeps a weaker form of the constraint
	drops                // gives up a constraint, or replicas
	shares               // lets the members of a StatefulSet share a node, so that one lost node may cost its quorum
)

// A candidate is one concrete change that may clear a fault, such as "set maxUnavailable: 1". It has not been checked
// yet.
type candidate struct {
	text string
	rank rank
	edit edit
	// automatic is set if the change may be made unasked.
	automatic bool
	// staysAvailable is set if all that the change gives up is replicas beyond those that a quorum needs to survive a failure.
	staysAvailable bool
	// size is the number in text, for a remedy that comes in sizes.
	size string
	// purpose and note are the parts of text that a fix which names values keeps. purpose says what the change does, and is
	// empty if text only names fields and their values. note has the remarks in brackets.
	purpose, note string
}

func propose(r rank, e edit, format string, args ...any) candidate {
	c := candidate{text: fmt.Sprintf(format, args...), rank: r, edit: e}
	if !strings.HasPrefix(c.text, "set ") {
		c.purpose = c.text
	}
	return c
}

// noting adds a remark in brackets.
func (p candidate) noting(remark string) candidate {
	p.text += " (" + remark + ")"
	p.note += " (" + remark + ")"
	return p
}

func (p candidate) automaticIf(safe bool) candidate {
	p.automatic = safe
	return p
}

func (p candidate) sized(size any) candidate {
	p.size = fmt.Sprint(size)
	return p
}

// An amountChange is the old and the new value of a quantity, as a fix's text writes them.
type amountChange struct{ from, to string }

// amountChangeOf writes both amounts in one unit where Kubernetes would not: 1500m to 1 reads as a typo.
func amountChangeOf(name corev1.ResourceName, from, to int64) amountChange {
	s := amountChange{cluster.Format(name, from), cluster.Format(name, to)}
	if strings.HasSuffix(s.from, "m") != strings.HasSuffix(s.to, "m") {
		return amountChange{fmt.Sprint(from, "m"), fmt.Sprint(to, "m")}
	}
	return s
}

func (s amountChange) String() string { return "from " + s.from + " to " + s.to }

// both returns the candidate to do first, then second.
func both(first, second candidate) candidate {
	purposes := slices.DeleteFunc([]string{first.purpose, second.purpose}, func(purpose string) bool { return purpose == "" })
	return candidate{
		text: first.text + ", and " + second.text, rank: max(first.rank, second.rank),
		edit: inOrder(first.edit, second.edit), automatic: first.automatic && second.automatic,
		note: first.note + second.note, purpose: strings.Join(purposes, ", and "),
		staysAvailable: (first.staysAvailable || first.rank < drops) && (second.staysAvailable || second.rank < drops),
	}
}

// A remedy is one way to clear a fault, such as growing a pool. It yields candidates, and may have to search for the
// size that works.
type remedy struct {
	// topic is what the remedy changes. Only the best on each topic is offered.
	topic string
	// rank is the best that its candidates can have.
	rank rank
	// candidates yields the forms of the remedy that clear the fault, the least first.
	candidates func(p *problem) iter.Seq[candidate]
}

// remedy returns the remedy that has p as its only form.
func (p candidate) remedy(topic string) remedy {
	return remedy{topic: topic, rank: p.rank, candidates: func(at *problem) iter.Seq[candidate] {
		return func(yield func(candidate) bool) {
			if at.clears(p.edit) {
				yield(p)
			}
		}
	}}
}

// sizedRemedy returns a remedy that has a number in it, from first to last. It yields the smallest number that clears
// the fault, then the next few, since a little more may avoid a new fault: a further node makes room for the surge pod,
// say. A remedy that loosens or drops a constraint yields only the smallest.
func sizedRemedy(topic string, r rank, first, last int, size func(n int) candidate) remedy {
	spare := 3
	if r > grows {
		spare = 0
	}
	return remedy{topic: topic, rank: r, candidates: func(p *problem) iter.Seq[candidate] {
		return func(yield func(candidate) bool) {
			least, ok := resize.Least(first, last, func(n int) bool { return p.clears(size(n).edit) })
			for n := least; ok && n <= min(last, least+spare); n++ {
				ok = yield(size(n))
			}
		}
	}}
}

// jointRemedies returns the remedies for constraints that are to blame together: each way to pick one for each.
func jointRemedies(blamed []constraint) []remedy {
	last := blamed[len(blamed)-1]
	if len(blamed) == 1 {
		return last.remedies()
	}
	var joint []remedy
	for _, head := range last.remedies() {
		for _, tail := range jointRemedies(blamed[:len(blamed)-1]) {
			joint = append(joint, remedy{
				topic: tail.topic + "+" + head.topic, rank: max(head.rank, tail.rank),
				candidates: func(p *problem) iter.Seq[candidate] { return p.jointly(head, tail, blamed[:len(blamed)-1]) },
			})
		}
	}
	slices.SortStableFunc(joint, func(a, b remedy) int { return int(a.rank - b.rank) })
	return joint
}

// jointly works out head as though others were not there, then tail, which remedies those, with head in place.
// head is for a later constraint than tail, and so is made first: it may remove an item of the same list.
func (p *problem) jointly(head, tail remedy, others []constraint) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		for h := range head.candidates(p.assuming(nil, dropAll(others))) {
			for t := range tail.candidates(p.assuming(h.edit, nil)) {
				joint := both(t, h)
				joint.edit = inOrder(h.edit, t.edit)
				if !yield(joint) {
					return
				}
			}
			return
		}
	}
}

// assuming returns the problem with edits that are made before and after each one that is tried.
func (p *problem) assuming(before, after edit) *problem {
	assumed := *p
	assumed.before, assumed.after = inOrder(p.before, before), inOrder(after, p.after)
	return &assumed
}

// onlyIf returns a remedy that is worked out only if the most that it could do clears the fault.
func onlyIf(most edit, r remedy) remedy {
	candidates := r.candidates
	r.candidates = func(p *problem) iter.Seq[candidate] {
		if !p.clears(most) {
			return func(func(candidate) bool) {}
		}
		return candidates(p)
	}
	return r
}
