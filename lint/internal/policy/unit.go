package policy

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// Input is one unit, or the units of one target.
type Input struct {
	Objects []*manifest.Object
	// Only, if set, limits the objects that are checked. Rules still see the others.
	Only []*manifest.Object
	// Incomplete says that some of the objects could not be rendered.
	Incomplete bool
	// Combined is the input of conftest's rules under Options.Combine.
	Combined []*manifest.Object
	// Namespace gives the namespace of an object that states none. Nil, or an empty answer, is "default".
	Namespace func(*manifest.Object) string
	// Units has the unit that each object comes from, where that is known.
	Units map[*manifest.Object]*manifest.Unit
	// Cluster is nil, or assumed, when there is no inventory.
	Cluster  *cluster.Cluster
	Outcomes []scenario.Outcome
	// Previous has, for each object that is sent as an update, the object that it updates.
	Previous map[*manifest.Object]*manifest.Object
	// Definitions, if set, knows the custom resources.
	Definitions Definitions
}

// Definitions say what the API server makes of a custom resource, where its CustomResourceDefinition is known.
type Definitions interface {
	// Resource returns the plural name of an object's kind, and its scope.
	Resource(object *manifest.Object) (plural string, namespaced, known bool)
	// Stored returns an object with its defaults, and without its unknown fields.
	Stored(object *manifest.Object, namespace string) (content map[string]any, known bool)
}

// A Unit is one call of Engine.Check, as each language is given it.
type Unit struct {
	Input
	// Context is done when the unit's time is up.
	Context context.Context
	// Subjects has an entry for each of Objects. Chosen are those that are to be checked.
	Subjects, Chosen []*Subject

	// memory is nil where no limit applies. stopped has a *memoryError for each rule that is not to be run again.
	memory  *memoryWatch
	stopped *sync.Map
}

// A Subject is an object that rules can see.
type Subject struct {
	*manifest.Object
	// Index is the subject's place in Unit.Subjects.
	Index int
	// InstalledIn is the namespace that the object goes to. It is empty for the cluster-scoped kinds of Kubernetes.
	InstalledIn string
}

// Type returns the subject's apiVersion and kind.
func (s *Subject) Type() Type { return TypeOf(s.Object) }

// NewUnit returns the unit for an input.
func NewUnit(ctx context.Context, in Input) *Unit {
	u := &Unit{Input: in, Context: ctx, Subjects: make([]*Subject, len(in.Objects))}
	for i, object := range in.Objects {
		u.Subjects[i] = &Subject{Object: object, Index: i, InstalledIn: in.namespaceOf(object)}
	}
	u.Chosen = u.Subjects
	if in.Only != nil {
		u.Chosen = slices.DeleteFunc(slices.Clone(u.Subjects), func(s *Subject) bool { return !slices.Contains(in.Only, s.Object) })
	}
	return u
}

func (in Input) namespaceOf(o *manifest.Object) string {
	switch {
	case TypeOf(o).ClusterScoped():
		return ""
	case o.Namespace == "" && in.Namespace != nil:
		return cmp.Or(in.Namespace(o), "default")
	}
	return cmp.Or(o.Namespace, "default")
}

// CheckEach calls check for each chosen subject, on every core, and joins the results in order.
func (u *Unit) CheckEach(check func(*Subject) []fault.Fault) []fault.Fault {
	return slices.Concat(parallel.Map(u.Chosen, check)...)
}

// Run evaluates one rule on an object, or on no one object if that is nil. An error becomes a policy-failed fault.
// Once the unit's time is up, Run evaluates nothing.
func (u *Unit) Run(rule *catalog.Rule, object *manifest.Object, evaluate func() ([]fault.Fault, error)) []fault.Fault {
	if u.Context.Err() != nil {
		return nil
	}
	faults, err := u.withinMemory(rule, evaluate)
	if err != nil {
		return []fault.Fault{failure(rule, object, err)}
	}
	return faults
}

// withinMemory evaluates a rule, and watches the memory that it takes if it is a user's.
func (u *Unit) withinMemory(rule *catalog.Rule, evaluate func() ([]fault.Fault, error)) (faults []fault.Fault, err error) {
	if u.memory == nil || rule.Source.File == "" {
		return evaluate()
	}
	if cause, stopped := u.stopped.Load(rule.ID); stopped {
		return nil, cause.(error)
	}
	u.memory.during(u.Context, rule.ID, func() { faults, err = evaluate() })
	return faults, err
}
