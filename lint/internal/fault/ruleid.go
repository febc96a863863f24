package fault

// The IDs of the rules that Go code reports. Each has a folder in rules/, with its page and its default severity.
// The rules that rendering reports are in package manifest.
const (
	// From admission.
	FieldTooNew      = "field-too-new"
	ImmutableField   = "immutable-field"
	InvalidManifest  = "invalid-manifest"
	LimitRange       = "limit-range"
	MissingReference = "missing-reference"
	PodSecurity      = "pod-security"
	QuotaExceeded    = "quota-exceeded"
	// NotChecked says which workloads were left unchecked, wholly or in part, and why.
	NotChecked = "not-checked"

	// From how releases are put together.
	HookOrder         = "hook-order"
	OwnershipConflict = "ownership-conflict"

	// From the scenarios.
	Unschedulable    = "unschedulable"
	RolloutDeadlock  = "rollout-deadlock"
	ScaleOutBlocked  = "scale-out-blocked"
	DrainBlocked     = "drain-blocked"
	ZoneLoss         = "zone-loss"
	NodeLoss         = "node-loss"
	SingleZone       = "single-zone"
	SingleNode       = "single-node"
	Preempts         = "preempts"
	DaemonSetStarved = "daemonset-starved"
	DaemonSetNoNodes = "daemonset-no-nodes"
	Undecided        = "undecided"

	// From reading an inventory.
	InventoryAssumption = "inventory-assumption"
	InventoryIgnored    = "inventory-ignored"
	TransientTaint      = "transient-taint"

	// From running policies.
	AdmissionDenied = "admission-denied"
	PolicyFailed    = "policy-failed"
	PolicyNotRun    = "policy-not-run"

	// From the linter itself.
	InternalError = "internal-error"
	UnusedIgnore  = "unused-ignore"
)
