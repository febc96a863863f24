package validate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// The labels that a Job's pods had before those with a prefix, and still have.
const (
	legacyJobNameLabel = "job-name"
	legacyJobUIDLabel  = "controller-uid"
)

// generatedLabels are what the server adds to the template of a Job that has no manualSelector.
func generatedLabels(name, uid string) map[string]string {
	return map[string]string{batchv1.JobNameLabel: name, legacyJobNameLabel: name, batchv1.ControllerUidLabel: uid, legacyJobUIDLabel: uid}
}

func job(root *field, j *batchv1.Job) {
	f, spec, name := root.child("spec"), &j.Spec, root.child("metadata").child("name")
	jobSpec(f, spec)
	if isIndexed(spec) && ptr.Deref(spec.Completions, 0) > 0 && dnsSubdomain.accepts(j.Name) {
		suffix := fmt.Sprintf("-%d", *spec.Completions-1)
		shortName(name, j.Name, validation.DNS1123LabelMaxLength-len(suffix), "its pods' host names end in "+suffix)
		if strings.Contains(j.Name, ".") {
			name.refuse("is %s, but an Indexed Job's name is in its pods' host names, which have no '.'", j.Name)
		}
	} else if !*spec.ManualSelector && dnsSubdomain.accepts(j.Name) {
		shortName(name, j.Name, validation.LabelValueMaxLength, "it becomes a label of the Job's pods")
	}
	switch {
	case !*spec.ManualSelector:
		generatedSelector(f, j)
	case spec.Selector == nil:
		f.child("selector").refuse("is missing, but manualSelector needs it")
	default:
		ownSelector(f.child("selector"), spec.Selector, spec.Template.Labels)
	}
}

// generatedSelector checks that a Job agrees with the labels and the selector that the server gives it. Only a Job
// from a cluster's dump has its UID.
func generatedSelector(f *field, j *batchv1.Job) {
	generated := generatedLabels(j.Name, string(j.UID))
	for _, key := range sortedKeys(generated) {
		value, stated := j.Spec.Template.Labels[key]
		if stated && value != generated[key] && known(value, j.Name) {
			f.child("template").child("metadata").child("labels").child(key).conflict("is set by the API server; remove it")
		}
	}
	if j.Spec.Selector == nil {
		return
	}
	labelSelector(f.child("selector"), j.Spec.Selector)
	if text := mismatch(j.Spec.Selector, generated); text != "" {
		f.child("selector").refuse("is %s, but the API server makes a Job's selector; remove it, or set manualSelector: true", text)
	}
}

func isIndexed(spec *batchv1.JobSpec) bool {
	return ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
}

func jobSpec(f *field, spec *batchv1.JobSpec) {
	atLeast(f.child("parallelism"), spec.Parallelism, 0)
	atLeast(f.child("completions"), spec.Completions, 0)
	atLeast(f.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(f.child("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(f.child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	requiredIfSet(f, "managedBy", spec.ManagedBy, prefixedPath)
	shortName(f.child("managedBy"), ptr.Deref(spec.ManagedBy, ""), validation.LabelValueMaxLength, "that is the API server's limit")
	enumIfSet(f, "completionMode", spec.CompletionMode)
	enumIfSet(f, "podReplacementPolicy", spec.PodReplacementPolicy)
	switch ptr.Deref(spec.CompletionMode, batchv1.NonIndexedCompletion) {
	case batchv1.IndexedCompletion:
		indexedJob(f, spec)
	case batchv1.NonIndexedCompletion:
		forbid(f, spec, "without completionMode: Indexed", "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy")
	}
	if spec.PodFailurePolicy != nil {
		failurePolicy(f, spec)
	}
	// Always is the default of every pod, so it is what a Job has if it states nothing.
	pod := &spec.Template.Spec
	if pod.RestartPolicy == corev1.RestartPolicyAlways {
		f.child("template").child("spec").child("restartPolicy").refuse("is missing or Always; use Never or OnFailure")
	} else if surelyNot(pod.RestartPolicy, corev1.RestartPolicyNever, corev1.RestartPolicyOnFailure) {
		oneOf(f.child("template").child("spec").child("restartPolicy"), pod.RestartPolicy, "Never", "OnFailure")
		pod.RestartPolicy = corev1.RestartPolicyOnFailure
	}
	podTemplate(f.child("template"), &spec.Template)
}

func indexedJob(f *field, spec *batchv1.JobSpec) {
	if spec.Completions == nil {
		f.child("completions").refuse("is missing, but completionMode: Indexed needs it")
		return
	}
	// A Job that counts failures by index has tighter bounds once it has more completions than this.
	const many = 100_000
	most := int32(many)
	if *spec.Completions > many && spec.BackoffLimitPerIndex != nil {
		most = many / 10
		require(f, spec, "maxFailedIndexes")
	}
	if ptr.Deref(spec.Parallelism, 0) > most {
		between(f.child("parallelism"), spec.Parallelism, 0, most)
	}
	atLeast(f.child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex, 0)
	between(f.child("maxFailedIndexes"), spec.MaxFailedIndexes, 0, min(most, *spec.Completions))
	if spec.BackoffLimitPerIndex == nil {
		forbid(f, spec, "without backoffLimitPerIndex", "maxFailedIndexes")
	}
	if spec.SuccessPolicy != nil {
		successRules(f.child("successPolicy").child("rules"), spec.SuccessPolicy.Rules, *spec.Completions)
	}
}

// mostPolicyRules bounds the rules of a Job's policies, and the conditions of one rule.
const mostPolicyRules = 20

func successRules(f *field, rules []batchv1.SuccessPolicyRule, completions int32) {
	notEmpty(f, rules)
	atMostItems(f, rules, mostPolicyRules)
	each(f, rules, func(at *field, rule *batchv1.SuccessPolicyRule) {
		if rule.SucceededCount == nil && rule.SucceededIndexes == nil {
			at.refuse("needs succeededCount or succeededIndexes")
		}
		most := completions
		if indexes := rule.SucceededIndexes; indexes != nil && known(*indexes) {
			count, ok := countIndexes(*indexes, completions)
			if !ok {
				at.child("succeededIndexes").refuse("is %q, but must be rising indexes below %d, as in 0,2-4", *indexes, completions)
				return
			}
			most = count
		}
		between(at.child("succeededCount"), rule.SucceededCount, 0, most)
	})
}

// countIndexes reads a list such as 1,3-5, whose indexes must rise and stay below limit.
func countIndexes(list string, limit int32) (count int32, ok bool) {
	if list == "" {
		return 0, true
	}
	previous := int64(-1)
	for interval := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(interval, "-")
		first, err := strconv.ParseInt(from, 10, 32)
		last := first
		if err == nil && isRange {
			last, err = strconv.ParseInt(to, 10, 32)
		}
		if err != nil || first <= previous || isRange && last <= first || last >= int64(limit) {
			return 0, false
		}
		count, previous = count+int32(last-first+1), last
	}
	return count, true
}

func failurePolicy(f *field, spec *batchv1.JobSpec) {
	if spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		f.child("template").child("spec").child("restartPolicy").refuse("is OnFailure, but podFailurePolicy needs Never")
	}
	if ptr.Deref(spec.PodReplacementPolicy, "") == batchv1.TerminatingOrFailed {
		f.child("podReplacementPolicy").refuse("is TerminatingOrFailed, but podFailurePolicy needs Failed")
	}
	rules := f.child("podFailurePolicy").child("rules")
	atMostItems(rules, spec.PodFailurePolicy.Rules, mostPolicyRules)
	each(rules, spec.PodFailurePolicy.Rules, func(at *field, rule *batchv1.PodFailurePolicyRule) {
		enum(at.child("action"), rule.Action)
		if rule.Action == batchv1.PodFailurePolicyActionFailIndex && spec.BackoffLimitPerIndex == nil {
			at.child("action").conflict("is FailIndex, which needs backoffLimitPerIndex")
		}
		exactlyOne(at, rule, "onExitCodes", "onPodConditions")
		if rule.OnExitCodes != nil {
			exitCodes(at.child("onExitCodes"), rule.OnExitCodes, &spec.Template.Spec)
		}
		atMostItems(at.child("onPodConditions"), rule.OnPodConditions, mostPolicyRules)
		each(at.child("onPodConditions"), rule.OnPodConditions, func(at *field, pattern *batchv1.PodFailurePolicyOnPodConditionsPattern) {
			required(at.child("type"), pattern.Type, qualifiedName)
			enum(at.child("status"), pattern.Status)
		})
	})
}

func exitCodes(f *field, codes *batchv1.PodFailurePolicyOnExitCodesRequirement, pod *corev1.PodSpec) {
	const mostCodes = 255
	enum(f.child("operator"), codes.Operator)
	if codes.ContainerName != nil {
		if _, lacks := containerNamed(pod, *codes.ContainerName); lacks {
			f.child("containerName").conflict("is %q, which is not a container of the pod", *codes.ContainerName)
		}
	}
	values := f.child("values")
	notEmpty(values, codes.Values)
	atMostItems(values, codes.Values, mostCodes)
	switch {
	case !slices.IsSorted(codes.Values) || len(slices.Compact(slices.Clone(codes.Values))) < len(codes.Values):
		values.refuse("must be in rising order, with no repeats")
	case codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn && slices.Contains(codes.Values, 0):
		values.refuse("has 0, which is no failure")
	}
}
