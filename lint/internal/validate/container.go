package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// eachContainer visits a pod's containers, and then its init containers.
func eachContainer(f *field, spec *corev1.PodSpec, visit func(*field, *corev1.Container)) {
	each(f.child("containers"), spec.Containers, visit)
	each(f.child("initContainers"), spec.InitContainers, visit)
}

// containerNamed returns a container or init container. Without one, lacks says that no placeholder can stand for it.
func containerNamed(spec *corev1.PodSpec, name string) (found *corev1.Container, lacks bool) {
	lacks = known(name)
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			if list[i].Name == name {
				return &list[i], false
			}
			lacks = lacks && known(list[i].Name)
		}
	}
	return nil, lacks
}

func containers(f *field, spec *corev1.PodSpec) {
	notEmpty(f.child("containers"), spec.Containers)
	names := distinct{}
	eachContainer(f, spec, func(at *field, c *corev1.Container) {
		required(at.child("name"), c.Name, dnsLabel)
		names.add(at.child("name"), c.Name)
		container(at, c, spec)
	})
	each(f.child("containers"), spec.Containers, func(at *field, c *corev1.Container) {
		if c.RestartPolicy != nil {
			refuseBefore(at.child("restartPolicy"), 35, "set outside an init container")
		}
		probesAndHooks(at, c, spec)
	})
	each(f.child("initContainers"), spec.InitContainers, func(at *field, c *corev1.Container) { initContainer(at, c, spec) })
}

func container(f *field, c *corev1.Container, spec *corev1.PodSpec) {
	present(f.child("image"), c.Image)
	if strings.TrimSpace(c.Image) != c.Image {
		f.child("image").refuse("is %q, but must not start or end with white space", c.Image)
	}
	enum(f.child("imagePullPolicy"), c.ImagePullPolicy)
	enum(f.child("terminationMessagePolicy"), c.TerminationMessagePolicy)
	variables(f, c, spec)
	mounts(f, c, spec)
	containerClaims(f.child("resources").child("claims"), c.Resources.Claims, spec)
	resizePolicies(f.child("resizePolicy"), c.ResizePolicy, spec.RestartPolicy)
	restartRules(f, c)
}

func initContainer(f *field, c *corev1.Container, spec *corev1.PodSpec) {
	policy := ptr.Deref(c.RestartPolicy, "")
	if policy == corev1.ContainerRestartPolicyNever || policy == corev1.ContainerRestartPolicyOnFailure {
		refuseBefore(f.child("restartPolicy"), 35, string(policy))
	}
	if !surelyNot(policy, corev1.ContainerRestartPolicyAlways) {
		probesAndHooks(f, c, spec)
		return
	}
	const reason = "in an init container, unless it is a sidecar with restartPolicy: Always"
	forbid(f, c, reason, "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
	for i, resize := range c.ResizePolicy {
		if resize.RestartPolicy == corev1.RestartContainer && f.version.enforces(36) {
			f.child("resizePolicy").index(i).child("restartPolicy").refuse("cannot be RestartContainer %s", reason)
		}
	}
}

func restartRules(f *field, c *corev1.Container) {
	const mostRules, mostExitCodes = 20, 255
	enumIfSet(f, "restartPolicy", c.RestartPolicy)
	if c.RestartPolicy == nil && len(c.RestartPolicyRules) > 0 {
		f.child("restartPolicyRules").refuse("needs the container's own restartPolicy beside it")
	}
	atMostItems(f.child("restartPolicyRules"), c.RestartPolicyRules, mostRules)
	each(f.child("restartPolicyRules"), c.RestartPolicyRules, func(at *field, rule *corev1.ContainerRestartRule) {
		enum(at.child("action"), rule.Action)
		if rule.Action == corev1.ContainerRestartRuleActionRestartAllContainers {
			refuseBefore(at.child("action"), 36, string(rule.Action))
		}
		require(at, rule, "exitCodes")
		ifSet(at, "exitCodes", rule.ExitCodes, func(at *field, codes *corev1.ContainerRestartRuleOnExitCodes) {
			enum(at.child("operator"), codes.Operator)
			atMostItems(at.child("values"), codes.Values, mostExitCodes)
		})
	})
}

func resizePolicies(f *field, policies []corev1.ContainerResizePolicy, podPolicy corev1.RestartPolicy) {
	resources := distinct{}
	each(f, policies, func(at *field, policy *corev1.ContainerResizePolicy) {
		oneOf(at.child("resourceName"), policy.ResourceName, "cpu", "memory")
		resources.add(at.child("resourceName"), string(policy.ResourceName))
		enum(at.child("restartPolicy"), policy.RestartPolicy)
		if podPolicy == corev1.RestartPolicyNever && policy.RestartPolicy == corev1.RestartContainer {
			at.child("restartPolicy").refuse("is RestartContainer, but the pod's restartPolicy is Never")
		}
	})
}

func containerClaims(f *field, claims []corev1.ResourceClaim, spec *corev1.PodSpec) {
	for i, claim := range claims {
		at := f.index(i)
		present(at.child("name"), claim.Name)
		optional(at.child("request"), claim.Request, dnsLabel)
		declares := func(declared corev1.PodResourceClaim) bool {
			return declared.Name == claim.Name || !known(declared.Name)
		}
		overlaps := func(earlier corev1.ResourceClaim) bool {
			return earlier.Name == claim.Name && (earlier.Request == claim.Request || earlier.Request == "" || claim.Request == "")
		}
		switch {
		case claim.Name == "" || !known(claim.Name):
		case !slices.ContainsFunc(spec.ResourceClaims, declares):
			at.child("name").conflict("is %s, which is not among the pod's resourceClaims", claim.Name)
		case slices.ContainsFunc(claims[:i], overlaps):
			at.child("name").refuse("is %s, which the container already uses", claim.Name)
		}
	}
}

type hostPort struct {
	ip       string
	protocol corev1.Protocol
	number   int32
}

func containerPorts(f *field, spec *corev1.PodSpec) {
	taken := map[hostPort]bool{}
	each(f.child("containers"), spec.Containers, func(at *field, c *corev1.Container) {
		ports(at.child("ports"), c.Ports, spec.HostNetwork, taken)
	})
	// Init containers run one at a time, so each has the ports to itself.
	each(f.child("initContainers"), spec.InitContainers, func(at *field, c *corev1.Container) {
		ports(at.child("ports"), c.Ports, false, map[hostPort]bool{})
	})
}

func ports(f *field, list []corev1.ContainerPort, hostNetwork bool, taken map[hostPort]bool) {
	names := distinct{}
	each(f, list, func(at *field, port *corev1.ContainerPort) {
		portNumber(at.child("containerPort"), &port.ContainerPort)
		portName(at.child("name"), port.Name)
		names.add(at.child("name"), port.Name)
		enum(at.child("protocol"), port.Protocol)
		if port.HostPort == 0 {
			return
		}
		// On the host's network, a hostPort is by default the containerPort, which has been checked.
		if !hostNetwork || port.HostPort != port.ContainerPort {
			portNumber(at.child("hostPort"), &port.HostPort)
		}
		if hostNetwork && port.ContainerPort != 0 && port.HostPort != port.ContainerPort {
			at.child("hostPort").refuse("is %d, but with hostNetwork it must be the containerPort, %d", port.HostPort, port.ContainerPort)
		}
		key := hostPort{port.HostIP, port.Protocol, port.HostPort}
		if taken[key] {
			at.child("hostPort").refuse("is %d, which the pod already takes", port.HostPort)
		}
		taken[key] = true
	})
}
