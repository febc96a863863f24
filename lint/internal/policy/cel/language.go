// Package cel runs admission policies that are written in CEL: ValidatingAdmissionPolicies and Kyverno's
// ValidatingPolicies. Package gatekeeper uses its Program for the templates that have only CEL.
//
// A policy may be named by the user, be in the inventory, or be installed with the objects that it checks. Expressions
// are compiled by the API server's compiler, when a request first matches their policy. What only the cluster knows,
// such as who applies an object, is given to CEL as an unknown value. So a policy is reported as not run only for an
// object whose outcome really depends on that.
package cel

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A Language holds the policies that the user named.
type Language struct {
	// given are the objects of those policies, and givenSet is what they come to where a unit and its cluster add none.
	given    []source
	givenSet *set
	// beside returns the other objects in the files of policies, which may be params.
	beside   func() []*manifest.Object
	programs programCache
	catalog  *catalog.Catalog
}

// Load reads the admission policies among the loader's sources.
func Load(loader *policy.Loader) (*Language, error) {
	l := &Language{catalog: loader.Catalog}
	for _, object := range loader.Sources.Admission {
		l.given = append(l.given, source{Object: object, namespace: cmp.Or(object.Namespace, metav1.NamespaceDefault), given: true})
	}
	l.beside = sync.OnceValue(func() []*manifest.Object { return objectsBeside(loader) })
	l.givenSet = l.newSet(l.given)
	for _, left := range l.givenSet.leftOut {
		if left.err != nil {
			return nil, left.err
		}
		loader.NotRun("", left.nameSpan(), "the %s is not run: %s", left.title(), left.reason)
	}
	return l, nil
}

// objectsBeside returns the objects in the YAML files of the directories of policies, if any admission policy is there.
func objectsBeside(loader *policy.Loader) []*manifest.Object {
	if len(loader.Sources.Admission) == 0 {
		return nil
	}
	var all []*manifest.Object
	for _, name := range slices.Sorted(maps.Keys(loader.Sources.Samples)) {
		// A sample may be broken on purpose, or be no object.
		objects, _ := manifest.Read(name, yamlfile.Text(loader.Sources.Samples[name]), manifest.Limits(loader.Options.Limits))
		all = append(all, objects...)
	}
	return all
}

// ReadsVerdicts implements policy.Language. An admission policy is not given them.
func (*Language) ReadsVerdicts() bool { return false }

// MayNeedInventory implements policy.Language. The inventory may hold the policy itself.
func (*Language) MayNeedInventory(rule catalog.Rule) bool { return rule.ID == fault.AdmissionDenied }

// Check implements policy.Language.
func (l *Language) Check(checked *policy.Unit) ([]fault.Fault, error) {
	faults := l.checkExpressions(checked)
	if rule, _ := l.catalog.Rule(fault.AdmissionDenied); !rule.Enabled {
		return faults, nil
	}
	policies := l.setFor(checked)
	faults = append(faults, policies.notRun()...)
	if len(policies.judges) == 0 {
		return faults, nil
	}
	u := l.newUnit(checked)
	faults = append(faults, checked.CheckEach(func(s *policy.Subject) []fault.Fault { return u.check(policies, s) })...)
	return faults, nil
}

// setFor returns the policies that apply to a unit. One that the unit installs replaces the inventory's of that name.
func (l *Language) setFor(u *policy.Unit) *set {
	var found []source
	for _, s := range u.Subjects {
		if isPolicy(s.Object) {
			found = append(found, source{Object: s.Object, namespace: s.InstalledIn})
		}
	}
	for _, object := range inventoryObjects(u) {
		if isPolicy(object) {
			found = append(found, source{Object: object, namespace: object.Namespace})
		}
	}
	if len(found) == 0 {
		return l.givenSet
	}
	return l.newSet(slices.Concat(l.given, found))
}

// notRun reports the policies of the unit and the inventory that the cluster enforces, and speclint does not.
// They are notes, since nobody asked for them to be run. Load has reported those that the user named.
func (s *set) notRun() []fault.Fault {
	var faults []fault.Fault
	for _, left := range s.leftOut {
		if !left.given && !left.inert {
			faults = append(faults, fault.Fault{
				Rule: fault.PolicyNotRun, Severity: finding.Note, Message: fmt.Sprintf("the %s is not run: %s", left.title(), left.reason),
				Causes: []fault.Cause{{At: left.nameSpan()}},
			})
		}
	}
	return faults
}

// checkExpressions compiles the ValidatingAdmissionPolicies that are themselves being linted, as the API server does
// before it stores one.
func (l *Language) checkExpressions(u *policy.Unit) []fault.Fault {
	var faults []fault.Fault
	for _, s := range u.Chosen {
		if s.Kind != "ValidatingAdmissionPolicy" || !isPolicy(s.Object) {
			continue
		}
		p, err := l.readAdmissionPolicy(source{Object: s.Object})
		if err != nil {
			continue // the validation of built-in kinds reports a mistyped field
		}
		_, err = p.program()
		failed, ok := errors.AsType[*CompileError](err)
		if !ok {
			continue
		}
		path := manifest.Path{"spec"}.Field(failed.Path...)
		if written := s.Lookup(path...); written != nil && !strings.Contains(written.Value, "${") {
			faults = append(faults, fault.Fault{
				Rule: fault.InvalidManifest, Object: s.Object, Message: "spec." + failed.Error(),
				Causes: []fault.Cause{{Object: s.Object, Path: path, Label: "the API server refuses this"}},
			})
		}
	}
	return faults
}
