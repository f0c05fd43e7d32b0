# An ablation in one column: check marks, and the size once for both datasets.
paths: [results/survey]
convention: 3dgs
checks:
  coded: {label: Coded}
  strong: {label: High λ, latex: '$\lambda\!\uparrow$'}
methods:
  3DGS-30K: {label: Base}
  HEMGS-highrate: {label: (a), checks: [coded]}
  HEMGS-lowrate: {label: (b), checks: [coded, strong]}
datasets: [Tanks and Temples, Deep Blending]
metrics:
  PSNR:
  LPIPS:
  Size: {once: true}
short_headings: true
width: single
caption: Entropy coding, at two strengths λ
legend: marks
label: tab:ablation
