# Runs in the guest. Prints "name:value" for all that tuning can change, read without hostfit.
shopt -s nullglob

# Files that only count or that change by themselves.
restless='/ns_last_pid$|/perf_event_max_sample_rate$|/fscache/|/binfmt_misc/|/kernel/tainted$'

{
	find /proc/sys /sys/kernel/mm /sys/kernel/debug/sched /sys/module/*/parameters \
		/sys/devices/virtual/workqueue /sys/devices/system/machinecheck \
		/sys/devices/system/node/node*/hugepages /sys/block/*/queue /sys/class/net/*0/queues \
		-type f -perm -u=rw -not -path '*/byte_queue_limits/*'
	printf '%s\n' /proc/irq/default_smp_affinity /proc/irq/*/smp_affinity_list \
		/sys/devices/system/cpu/{smt/control,cpu*/online,cpu*/power/pm_qos_resume_latency_us} \
		/sys/class/net/*0/{mtu,tx_queue_len,gro_flush_timeout,napi_defer_hard_irqs}
} | grep -v -E "$restless" | { xargs grep -s -H '' || true; }

for nic in intel0 multi0; do
	for query in rings:-g channels:-l features:-k coalescing:-c; do
		{ ethtool "${query#*:}" $nic 2>/dev/null || true; } |
			sed -n -E "/^Pre-set/,/^Current/d; s|^\s*([^:]+):\s+(.+)|$nic/${query%:*}/\1:\2|p"
	done
done

echo "irqbalance.service:$(systemctl is-active irqbalance)"
