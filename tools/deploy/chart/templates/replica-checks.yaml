{{- /* Refuses values that would lose history, show a secret, or keep the pods from starting. It makes nothing. */}}
{{- with $url := (.Values.replica).url }}
{{- $replica := $.Values.replica }}
{{- if not (regexMatch "^(s3://[^/]|file:///.)" $url) }}
{{- fail "replica.url has to be s3://BUCKET/PREFIX or file:///DIR." }}
{{- end }}
{{- range $key := list "url" "endpoint" }}
{{- if regexMatch "^[a-z0-9]+://[^/]*@" (get $replica $key | default "") }}
{{- fail (printf "replica.%s must hold no credentials. Put them in the Secret of replica.secretName." $key) }}
{{- end }}
{{- end }}
{{- if lt (int (include "rota.stopGraceSeconds" $)) 1 }}
{{- fail "replica.stopGraceSeconds has to be a number of seconds, such as 30." }}
{{- end }}

{{- range $flag, $key := dict "--replica" "url" "--stop-grace" "stopGraceSeconds" "--new-history" "newHistory" }}
{{- if include "rota.extraArg" (list $ $flag) }}
{{- fail (printf "extraArgs has %s. Set replica.%s instead." $flag $key) }}
{{- end }}
{{- end }}
{{- if and $replica.retainSize (include "rota.extraArg" (list $ "--retain-size")) }}
{{- fail "extraArgs has --retain-size, and replica.retainSize is set too. Keep one." }}
{{- end }}

{{- if hasPrefix "file://" $url }}
{{- $mounted := false }}
{{- range $.Values.extraVolumeMounts }}
{{- $mounted = or $mounted (hasPrefix (printf "file://%s/" (trimSuffix "/" .mountPath)) (printf "%s/" $url)) }}
{{- end }}
{{- if not $mounted }}
{{- fail "replica.url names a folder that none of extraVolumeMounts holds." }}
{{- end }}
{{- end }}

{{- if and (include "rota.diskless" $) (regexMatch "--archive[= ]/var/lib/rota/" (join " " $.Values.extraArgs)) }}
{{- fail "extraArgs has an --archive that would go with the pod. Remove it: replica.url is the archive." }}
{{- end }}
{{- if and $.Values.observe (gt (int (include "rota.podCount" $)) 1) }}
{{- fail "replicaCount has to be 1 with observe and replica.url: observers elect no leader, and a log has one writer." }}
{{- end }}
{{- end }}
