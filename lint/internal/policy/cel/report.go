package cel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A judgement is what came of one policy, under one binding, on one request.
type judgement struct {
	policy source
	// err says why the policy does not compile, and notRun why speclint cannot run it. With either, the rest is empty.
	err    error
	notRun string

	program  *Program
	outcome  Outcome
	severity finding.Severity
	// verb says what the policy does to a request that it denies, such as "refuses".
	verb string
}

// check returns what the policies say of a subject and of its pods.
func (u *unit) check(policies *set, s *policy.Subject) []fault.Fault {
	var faults []fault.Fault
	requests := u.requestsOf(s)
	for _, p := range policies.judges {
		// A workload that a policy denies is not denied again for its pods.
		reported := map[finding.Severity]bool{}
		for _, r := range requests {
			if u.Context.Err() != nil {
				return nil
			}
			var found []fault.Fault
			for _, j := range p.judge(u, r) {
				if !reported[j.severity] {
					found = append(found, u.faultsOf(j, r, policies)...)
				}
			}
			for _, f := range found {
				reported[f.Severity] = reported[f.Severity] || f.Rule == fault.AdmissionDenied
			}
			faults = append(faults, found...)
		}
	}
	return withoutDuplicates(faults)
}

// withoutDuplicates drops the faults that several bindings or params of one policy have in common.
func withoutDuplicates(faults []fault.Fault) []fault.Fault {
	var kept []fault.Fault
	for _, f := range faults {
		if !slices.ContainsFunc(kept, func(other fault.Fault) bool { return other.Message == f.Message }) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (u *unit) faultsOf(j judgement, r *request, policies *set) []fault.Fault {
	object, title := r.subject.Object, j.policy.title()
	switch {
	case j.err != nil:
		return j.failure()
	case j.notRun != "":
		return []fault.Fault{j.notRunFault(fmt.Sprintf("the %s is not run: %s", title, j.notRun))}
	case j.outcome.Doubt != "":
		f := j.notRunFault(fmt.Sprintf("the %s is not run to an outcome, which depends on %s", title, j.outcome.Doubt))
		f.Details = []string{fmt.Sprintf("the first such object is %s/%s", object.Kind, object.Name)}
		if len(j.outcome.Denials) > 0 {
			f.Details[0] += ", of which it may say: " + j.outcome.Denials[0].Message
		}
		return []fault.Fault{f}
	}
	what := "it"
	if r.template != nil {
		what = "its pods"
	}
	var faults []fault.Fault
	for _, denial := range j.outcome.Denials {
		f := fault.Fault{
			Rule: fault.AdmissionDenied, Severity: j.severity, Object: object,
			Message: fmt.Sprintf("the %s %s %s: %s", title, j.verb, what, denial.Message),
			Causes:  []fault.Cause{{Object: object, Path: j.field(denial, r)}, j.cause(denial)},
		}
		if changer, ok := u.mutatorOf(r, policies); ok && f.Severity == finding.Error {
			f.Severity = finding.Warning
			f.Details = []string{fmt.Sprintf("the %s may first change it so that it passes", changer.title())}
		}
		faults = append(faults, f)
	}
	return faults
}

// failure reports a policy that does not compile. A linted one is left to checkExpressions.
func (j judgement) failure() []fault.Fault {
	at := j.policy.nameSpan()
	if failed, ok := errors.AsType[*CompileError](j.err); ok {
		at = j.policy.at(manifest.Path{"spec"}.Field(failed.Path...)...)
	}
	message := fmt.Sprintf("the %s could not be run: %v", j.policy.title(), j.err)
	if !j.policy.given {
		f := j.notRunFault(message)
		f.Causes[0].At = at
		return []fault.Fault{f}
	}
	return []fault.Fault{{Rule: fault.PolicyFailed, Message: message, Causes: []fault.Cause{{At: at}}}}
}

// notRunFault is a warning for a policy that the user named, and a note for any other.
func (j judgement) notRunFault(message string) fault.Fault {
	f := fault.Fault{Rule: fault.PolicyNotRun, Message: message, Causes: []fault.Cause{{At: j.policy.nameSpan()}}}
	if !j.policy.given {
		f.Severity = finding.Note
	}
	return f
}

// field returns the field of the subject to show for a denial: a value that the message quotes, or else what the
// expression reads.
func (j judgement) field(denial Denial, r *request) manifest.Path {
	read := r.template.Field(j.program.fieldRead(denial.Validation)...)
	if denial.Validation >= 0 && j.program.messages[denial.Validation] != nil {
		if named := policy.FieldNamedIn(denial.Message, r.subject.Object); yamlfile.HasPrefix(named, read) && len(named) > len(read) {
			return named
		}
	}
	if len(read) == 0 {
		return policy.WholeObject
	}
	return read
}

func (j judgement) cause(denial Denial) fault.Cause {
	if denial.Validation < 0 {
		return fault.Cause{At: j.policy.nameSpan(), Label: "the policy"}
	}
	path := manifest.Path{"spec", "validations"}.Index(denial.Validation).Field("expression")
	return fault.Cause{At: j.policy.at(path...), Label: "the policy's validation"}
}

// mutatorOf returns a mutating policy that matches a request, or the workload whose pod the request creates.
func (u *unit) mutatorOf(r *request, policies *set) (source, bool) {
	for _, m := range policies.mutators {
		for _, related := range u.requestsOf(r.subject) {
			if m.spec.MatchConstraints != nil && u.match(m.spec.MatchConstraints, related).applies {
				return m.source, true
			}
		}
	}
	return source{}, false
}
