package validate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/validation"
)

const defaultNodePortRange = "30000-32767"

// NodePorts finds a Service's node ports that lie outside the API server's --service-node-port-range. stated is that flag's
// value, or empty for its default. With no inventory, nothing says that the flag has its default, so they are warnings.
func NodePorts(service *corev1.Service, stated string, hasInventory bool) []Problem {
	allowed, err := utilnet.ParsePortRange(cmp.Or(stated, defaultNodePortRange))
	if err != nil || !hasNodePorts(&service.Spec) { // such an inventory is refused when it is read
		return nil
	}
	check := func(f *field, port int32) {
		// Object reports a number that is no port at all.
		if allowed.Contains(int(port)) || len(validation.IsValidPortNum(int(port))) > 0 {
			return
		}
		message := fmt.Sprintf("is %d, but must be from %d to %d", port, allowed.Base, allowed.Base+allowed.Size-1)
		if stated == "" {
			message += ", unless the cluster has another range; give that as nodePortRange in an inventory"
		}
		f.report(Problem{Message: message, Warning: !hasInventory})
	}
	return gather(UnknownVersion, func(root *field) {
		spec := root.child("spec")
		each(spec.child("ports"), service.Spec.Ports, func(at *field, port *corev1.ServicePort) {
			check(at.child("nodePort"), port.NodePort)
		})
		if needsHealthCheck(&service.Spec) {
			check(spec.child("healthCheckNodePort"), service.Spec.HealthCheckNodePort)
		}
	})
}
