# `folders` are the names that a dataset's folder goes by; the first is the compression survey's.
# `short` is for narrow headings. `views` has the size of the standard test split, for all scenes or for each.
datasets:
  - name: Mip-NeRF 360
    short: Mip360
    folders: [MipNeRF360, mipnerf, mip360, m360, "360", 360v2, mipnerf360v2, nerf360]
    scenes: [bicycle, flowers, garden, stump, treehill, room, counter, kitchen, bonsai]
    views: [25, 22, 24, 16, 18, 39, 30, 35, 37]
    groups:
      outdoor: [bicycle, flowers, garden, stump, treehill]
      indoor: [room, counter, kitchen, bonsai]
  - name: Tanks and Temples
    short: T&T
    folders: [TanksAndTemples, tandt, tnt, tt, tat, tankstemples, tanks, tandtdb]
    scenes: [truck, train]
    views: [32, 38]
  - name: Deep Blending
    short: DB
    folders: [DeepBlending, db, blending, tandtdb]
    scenes: [drjohnson, playroom]
    views: [33, 29]
  - name: NeRF-Synthetic
    short: Synthetic
    folders: [SyntheticNeRF, blender, synthetic, nerfsyn]
    scenes: [chair, drums, ficus, hotdog, lego, materials, mic, ship]
    views: 200
  - name: LLFF
    folders: [LLFF, nerfllffdata, nerfllff]
    scenes: [fern, flower, fortress, horns, leaves, orchids, room, trex]
  - name: DTU sparse
    folders: [DTU]
    scenes: [scan8, scan21, scan30, scan31, scan34, scan38, scan40, scan41, scan45, scan55, scan63, scan82, scan103,
             scan110, scan114]
    views: 25
  - name: DTU surfaces
    short: DTU
    folders: [DTU]
    scenes: [scan24, scan37, scan40, scan55, scan63, scan65, scan69, scan83, scan97, scan105, scan106, scan110,
             scan114, scan118, scan122]
  - name: Tanks and Temples surfaces
    short: T&T surfaces
    folders: [TanksAndTemples, tandt, tnt, tt, tat, tankstemples, tanks, tntgof]
    scenes: [barn, caterpillar, courthouse, ignatius, meetingroom, truck]
  - name: D-NeRF
    folders: [DNeRF]
    scenes: [bouncingballs, hellwarrior, hook, jumpingjacks, lego, mutant, standup, trex]
    views: 20
  - name: HyperNeRF
    folders: [HyperNeRF, vrig, virg]
    scenes: [broom, 3dprinter, chicken, banana]
  - name: Neural 3D Video
    short: N3DV
    folders: [Neural3DVideo, dynerf, n3dv, n3d, n3v, neu3d, neural3d, plenoptic]
    scenes: [coffee_martini, cook_spinach, cut_roasted_beef, flame_salmon, flame_steak, sear_steak]
  - name: NeRF-DS
    folders: [NeRFDS]
    scenes: [as, basin, bell, cup, plate, press, sieve]
  - name: Replica
    folders: [Replica]
    scenes: [room0, room1, room2, office0, office1, office2, office3, office4]

# Other names of scenes. Case, spaces and punctuation never matter. The first six are multinerf's.
aliases:
  flowerbed: flowers
  gardenvase: garden
  fulllivingroom: room
  kitchencounter: counter
  kitchenlego: kitchen
  officebonsai: bonsai
  broom2: broom
  vrig-broom: broom
  vrig-3dprinter: 3dprinter
  vrig-chicken: chicken
  peel-banana: banana
  vrig-peel-banana: banana
  flame_salmon_1: flame_salmon
  as_novel_view: as
  basin_novel_view: basin
  bell_novel_view: bell
  cup_novel_view: cup
  plate_novel_view: plate
  press_novel_view: press
  sieve_novel_view: sieve
