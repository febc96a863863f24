package validate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

var headerName = format{"letters, digits and '-'", validation.IsHTTPHeaderName}

func eachProbe(f *field, c *corev1.Container, visit func(*field, *corev1.Probe)) {
	ifSet(f, "livenessProbe", c.LivenessProbe, visit)
	ifSet(f, "readinessProbe", c.ReadinessProbe, visit)
	ifSet(f, "startupProbe", c.StartupProbe, visit)
}

func eachHook(f *field, lifecycle *corev1.Lifecycle, visit func(*field, *corev1.LifecycleHandler)) {
	ifSet(f, "postStart", lifecycle.PostStart, visit)
	ifSet(f, "preStop", lifecycle.PreStop, visit)
}

func probesAndHooks(f *field, c *corev1.Container, spec *corev1.PodSpec) {
	eachProbe(f, c, func(at *field, p *corev1.Probe) { probe(at, p, p == c.ReadinessProbe) })
	if c.Lifecycle != nil {
		eachHook(f.child("lifecycle"), c.Lifecycle, func(at *field, h *corev1.LifecycleHandler) { hook(at, h, spec) })
	}
}

func probe(f *field, p *corev1.Probe, readiness bool) {
	exactlyOne(f, &p.ProbeHandler, "exec", "httpGet", "tcpSocket", "grpc")
	actions(f, p.Exec, p.HTTPGet, p.TCPSocket)
	if p.GRPC != nil {
		portNumber(f.child("grpc").child("port"), &p.GRPC.Port)
	}
	atLeast(f.child("initialDelaySeconds"), &p.InitialDelaySeconds, 0)
	atLeast(f.child("timeoutSeconds"), &p.TimeoutSeconds, 1)
	atLeast(f.child("periodSeconds"), &p.PeriodSeconds, 1)
	atLeast(f.child("failureThreshold"), &p.FailureThreshold, 1)
	if readiness {
		atLeast(f.child("successThreshold"), &p.SuccessThreshold, 1)
		forbid(f, p, "in a readiness probe, which never ends a container", "terminationGracePeriodSeconds")
		return
	}
	atLeast(f.child("terminationGracePeriodSeconds"), p.TerminationGracePeriodSeconds, 1)
	if p.SuccessThreshold != 1 {
		f.child("successThreshold").refuse("is %d, but must be 1 in a liveness or startup probe", p.SuccessThreshold)
	}
}

func hook(f *field, h *corev1.LifecycleHandler, spec *corev1.PodSpec) {
	exactlyOne(f, h, "exec", "httpGet", "tcpSocket", "sleep")
	actions(f, h.Exec, h.HTTPGet, h.TCPSocket)
	if h.Sleep == nil {
		return
	}
	seconds, grace := h.Sleep.Seconds, *spec.TerminationGracePeriodSeconds
	at := f.child("sleep").child("seconds")
	switch {
	case f.version.before(29):
		refuseBefore(f.child("sleep"), 30, "")
	case f.version.before(30):
		dropBefore(f, 30, "sleep", &h.Sleep)
	case seconds == 0:
		refuseBefore(at, 33, "0")
	case seconds < 0:
		atLeast(at, &seconds, 0)
	case seconds > grace:
		at.conflict("is %d, above the pod's terminationGracePeriodSeconds of %d", seconds, grace)
	}
}

func actions(f *field, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	if exec != nil {
		notEmpty(f.child("exec").child("command"), exec.Command)
	}
	if socket != nil {
		portNumberOrName(f.child("tcpSocket").child("port"), &socket.Port)
	}
	if get == nil {
		return
	}
	f = f.child("httpGet")
	portNumberOrName(f.child("port"), &get.Port)
	enum(f.child("scheme"), get.Scheme)
	each(f.child("httpHeaders"), get.HTTPHeaders, func(at *field, header *corev1.HTTPHeader) {
		required(at.child("name"), header.Name, headerName)
	})
}
