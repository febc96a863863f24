package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/node/util/sysctl"
	"k8s.io/utils/ptr"
)

func podSecurity(f *field, spec *corev1.PodSpec) {
	podSecurityContext(f.child("securityContext"), spec)
	if spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false) {
		f.child("shareProcessNamespace").refuse("is not allowed with hostPID")
	}
	hostUsers := ptr.Deref(spec.HostUsers, true)
	if !hostUsers {
		forbid(f, spec, "with hostUsers: false", "hostPID", "hostIPC")
		if spec.HostNetwork {
			refuseBefore(f.child("hostNetwork"), never, "set with hostUsers: false")
		}
	}
	eachContainer(f, spec, func(at *field, c *corev1.Container) {
		if !hostUsers && f.version.enforces(34) {
			forbid(at, c, "with hostUsers: false", "volumeDevices")
		}
		if c.SecurityContext == nil {
			return
		}
		containerSecurityContext(at.child("securityContext"), c.SecurityContext)
		if hostUsers && ptr.Deref(c.SecurityContext.ProcMount, "") == corev1.UnmaskedProcMount {
			at.child("securityContext").child("procMount").conflict("is Unmasked, which needs hostUsers: false")
		}
	})
	operatingSystem(f, spec)
	hostProcesses(f, spec)
}

func podSecurityContext(f *field, spec *corev1.PodSpec) {
	context := spec.SecurityContext
	userID(f.child("runAsUser"), context.RunAsUser)
	userID(f.child("runAsGroup"), context.RunAsGroup)
	userID(f.child("fsGroup"), context.FSGroup)
	each(f.child("supplementalGroups"), context.SupplementalGroups, userID)
	enumIfSet(f, "fsGroupChangePolicy", context.FSGroupChangePolicy)
	enumIfSet(f, "supplementalGroupsPolicy", context.SupplementalGroupsPolicy)
	enumIfSet(f, "seLinuxChangePolicy", context.SELinuxChangePolicy)
	if ptr.Deref(context.SELinuxChangePolicy, "") == corev1.SELinuxChangePolicyMountOption {
		refuseBefore(f.child("seLinuxChangePolicy"), 37, "MountOption")
	}
	ifSet(f, "seccompProfile", context.SeccompProfile, seccompProfile)
	ifSet(f, "appArmorProfile", context.AppArmorProfile, appArmorProfile)
	ifSet(f, "windowsOptions", context.WindowsOptions, windowsOptions)
	names := distinct{}
	each(f.child("sysctls"), context.Sysctls, func(at *field, setting *corev1.Sysctl) {
		names.add(at.child("name"), setting.Name)
		sysctlName(at.child("name"), setting.Name, spec)
	})
}

var sysctlPattern = sync.OnceValue(func() *regexp.Regexp {
	const segment = `[a-z0-9]([a-z0-9_-]*[a-z0-9])?`
	return regexp.MustCompile(`^` + segment + `([./]` + segment + `)*$`)
})

func sysctlName(f *field, name string, spec *corev1.PodSpec) {
	const longest = 253
	namespace, _, _ := sysctl.GetNamespace(name)
	switch {
	case !known(name):
	case len(name) > longest || !sysctlPattern().MatchString(name):
		f.refuse("is %q, but must be the name of a kernel parameter, such as net.core.somaxconn", name)
	case spec.HostNetwork && namespace == sysctl.NetNamespace:
		f.refuse("is %s, which a pod with hostNetwork cannot set", name)
	case spec.HostIPC && namespace == sysctl.IPCNamespace:
		f.refuse("is %s, which a pod with hostIPC cannot set", name)
	}
}

func containerSecurityContext(f *field, context *corev1.SecurityContext) {
	userID(f.child("runAsUser"), context.RunAsUser)
	userID(f.child("runAsGroup"), context.RunAsGroup)
	enumIfSet(f, "procMount", context.ProcMount)
	ifSet(f, "seccompProfile", context.SeccompProfile, seccompProfile)
	ifSet(f, "appArmorProfile", context.AppArmorProfile, appArmorProfile)
	ifSet(f, "windowsOptions", context.WindowsOptions, windowsOptions)
	switch {
	case ptr.Deref(context.AllowPrivilegeEscalation, true):
	case ptr.Deref(context.Privileged, false):
		f.child("allowPrivilegeEscalation").refuse("is false, but the container is privileged")
	// The server looks for this spelling only, and lets SYS_ADMIN pass.
	case context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN"):
		f.child("allowPrivilegeEscalation").refuse("is false, but the container adds CAP_SYS_ADMIN")
	}
}

func seccompProfile(f *field, profile *corev1.SeccompProfile) {
	enum(f.child("type"), profile.Type)
	localhostProfile(f.child("localhostProfile"), string(profile.Type), profile.LocalhostProfile)
	relativePath(f.child("localhostProfile"), ptr.Deref(profile.LocalhostProfile, ""))
}

func appArmorProfile(f *field, profile *corev1.AppArmorProfile) {
	enum(f.child("type"), profile.Type)
	localhostProfile(f.child("localhostProfile"), string(profile.Type), profile.LocalhostProfile)
	if name := profile.LocalhostProfile; name != nil && (*name == "" || strings.TrimSpace(*name) != *name) {
		f.child("localhostProfile").refuse("is %q, but must be a name with no white space around it", *name)
	}
}

func localhostProfile(f *field, profileType string, name *string) {
	switch {
	case profileType == "Localhost" && name == nil:
		f.refuse("is missing, but type: Localhost needs it")
	case (profileType == "RuntimeDefault" || profileType == "Unconfined") && name != nil:
		f.refuse("is only allowed with type: Localhost")
	}
}

// profileAnnotation spells a seccomp or AppArmor profile as the annotations that came before the fields do.
func profileAnnotation(profileType string, name *string) string {
	switch profileType {
	case "RuntimeDefault":
		return corev1.SeccompProfileRuntimeDefault
	case "Unconfined":
		return corev1.SeccompProfileNameUnconfined
	case "Localhost":
		return corev1.SeccompLocalhostProfileNamePrefix + ptr.Deref(name, "")
	}
	return ""
}

// annotatedProfile checks such an annotation, and that it agrees with the field, which is spelt the same way or empty.
func annotatedProfile(f *field, value, stated string) {
	local := strings.HasPrefix(value, corev1.SeccompLocalhostProfileNamePrefix)
	switch {
	case !local && value != corev1.SeccompProfileRuntimeDefault && value != corev1.SeccompProfileNameUnconfined:
		f.refuse("is %q; use runtime/default, unconfined or localhost/PROFILE", value)
	case surelyNot(stated, "", value):
		f.refuse("is %s, but the security context says %s; remove the annotation", value, stated)
	}
}

func seccompAnnotation(f *field, key, value string, spec *corev1.PodSpec) {
	profile := spec.SecurityContext.SeccompProfile
	if name, ofContainer := strings.CutPrefix(key, corev1.SeccompContainerAnnotationKeyPrefix); ofContainer {
		profile = nil
		c, _ := containerNamed(spec, name)
		if c != nil && c.SecurityContext != nil {
			profile = c.SecurityContext.SeccompProfile
		}
	}
	if value == corev1.DeprecatedSeccompProfileDockerDefault {
		value = corev1.SeccompProfileRuntimeDefault
	}
	profile = cmp.Or(profile, &corev1.SeccompProfile{})
	annotatedProfile(f, value, profileAnnotation(string(profile.Type), profile.LocalhostProfile))
	relativePath(f, strings.TrimPrefix(value, corev1.SeccompLocalhostProfileNamePrefix))
}

func appArmorAnnotation(f *field, key, value string, spec *corev1.PodSpec) {
	name := strings.TrimPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
	c, lacks := containerNamed(spec, name)
	if lacks {
		f.conflict("names the container %s, which the pod does not have", name)
		return
	}
	profile := spec.SecurityContext.AppArmorProfile
	if c != nil && c.SecurityContext != nil {
		profile = cmp.Or(c.SecurityContext.AppArmorProfile, profile)
	}
	if value != "" || profile != nil {
		profile = cmp.Or(profile, &corev1.AppArmorProfile{})
		annotatedProfile(f, value, profileAnnotation(string(profile.Type), profile.LocalhostProfile))
	}
}
