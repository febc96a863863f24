package validate

import (
	"cmp"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// operatingSystem refuses the fields that belong to the system that a pod says it is not for.
func operatingSystem(f *field, spec *corev1.PodSpec) {
	if spec.OS == nil {
		return
	}
	oneOf(f.child("os").child("name"), spec.OS.Name, "linux", "windows")
	var foreign []string
	switch spec.OS.Name {
	case corev1.Linux:
		foreign = []string{"windowsOptions"}
	case corev1.Windows:
		forbid(f, spec, "with os.name: windows", "hostUsers", "hostPID", "hostIPC", "shareProcessNamespace")
		foreign = []string{
			"allowPrivilegeEscalation", "appArmorProfile", "capabilities", "fsGroup", "fsGroupChangePolicy", "privileged", "procMount",
			"readOnlyRootFilesystem", "runAsGroup", "runAsUser", "seLinuxChangePolicy", "seLinuxOptions", "seccompProfile",
			"supplementalGroups", "supplementalGroupsPolicy", "sysctls",
		}
	}
	reason := "with os.name: " + string(spec.OS.Name)
	forbid(f.child("securityContext"), spec.SecurityContext, reason, foreign...)
	eachContainer(f, spec, func(at *field, c *corev1.Container) {
		if c.SecurityContext != nil {
			forbid(at.child("securityContext"), c.SecurityContext, reason, foreign...)
		}
	})
}

// hostProcesses checks that a pod's containers are all Windows host processes, on the host's network, or that none is.
func hostProcesses(f *field, spec *corev1.PodSpec) {
	var ofPod *bool
	if options := spec.SecurityContext.WindowsOptions; options != nil {
		ofPod = options.HostProcess
	}
	hosted := 0
	eachContainer(f, spec, func(at *field, c *corev1.Container) {
		var own *bool
		if c.SecurityContext != nil && c.SecurityContext.WindowsOptions != nil {
			own = c.SecurityContext.WindowsOptions.HostProcess
		}
		if own != nil && ofPod != nil && *own != *ofPod {
			at.child("securityContext").child("windowsOptions").child("hostProcess").refuse("is %t, but the pod's is %t", *own, *ofPod)
		}
		if ptr.Deref(cmp.Or(own, ofPod), false) {
			hosted++
		}
	})
	switch {
	case hosted == 0:
	case hosted < len(spec.Containers)+len(spec.InitContainers):
		f.child("containers").refuse("must all have hostProcess, since one has")
	case !spec.HostNetwork:
		f.child("hostNetwork").refuse("must be true in a pod with hostProcess")
	}
}

func windowsOptions(f *field, options *corev1.WindowsSecurityContextOptions) {
	const largestCredentials = 64 << 10
	requiredIfSet(f, "gmsaCredentialSpecName", options.GMSACredentialSpecName, dnsSubdomain)
	ifSet(f, "gmsaCredentialSpec", options.GMSACredentialSpec, func(at *field, credentials *string) {
		present(at, *credentials)
		atMostBytes(at, len(*credentials), largestCredentials)
	})
	if name := options.RunAsUserName; name != nil && known(*name) && !isWindowsUser(*name) {
		f.child("runAsUserName").refuse(`is %q, but must be a Windows user, as USER or DOMAIN\USER`, *name)
	}
}

func isWindowsUser(name string) bool {
	const longestUser, longestNetBIOSName = 104, 15
	domain, user, qualified := strings.Cut(name, `\`)
	if !qualified {
		user = name
	}
	netBIOS := domain != "" && len(domain) <= longestNetBIOSName && domain[0] != '.' && !strings.ContainsAny(domain, `/:*?"<>|`)
	if qualified && !netBIOS && !dnsSubdomain.accepts(strings.ToLower(domain)) {
		return false
	}
	return strings.Trim(user, ". ") != "" && len(user) <= longestUser && !strings.ContainsAny(user, `"/\:;|=,+*?<>@[]`) &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
