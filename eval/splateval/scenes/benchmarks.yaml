# `folders` are the names that a dataset's folder goes by; the first is the compression survey's.
# Where a scene is in two datasets and nothing says which, the earlier one takes it.
datasets:
  - name: Mip-NeRF 360
    folders: [MipNeRF360, mipnerf, mip360, m360, "360", 360v2]
    scenes: [bicycle, flowers, garden, stump, treehill, room, counter, kitchen, bonsai]
    groups:
      outdoor: [bicycle, flowers, garden, stump, treehill]
      indoor: [room, counter, kitchen, bonsai]
  - name: Tanks and Temples
    folders: [TanksAndTemples, tandt, tnt, tt, tat, tankstemples]
    scenes: [truck, train]
  - name: Deep Blending
    folders: [DeepBlending, db]
    scenes: [drjohnson, playroom]
  - name: NeRF-Synthetic
    folders: [SyntheticNeRF, blender, synthetic]
    scenes: [chair, drums, ficus, hotdog, lego, materials, mic, ship]
  - name: LLFF
    folders: [LLFF, nerfllffdata]
    scenes: [fern, flower, fortress, horns, leaves, orchids, room, trex]
  - name: DTU sparse
    folders: [DTU]
    scenes: [scan8, scan21, scan30, scan31, scan34, scan38, scan40, scan41, scan45, scan55, scan63, scan82, scan103,
             scan110, scan114]
  - name: DTU surfaces
    folders: [DTU]
    scenes: [scan24, scan37, scan40, scan55, scan63, scan65, scan69, scan83, scan97, scan105, scan106, scan110,
             scan114, scan118, scan122]

# Other names of scenes. The first six are multinerf's.
aliases:
  flowerbed: flowers
  gardenvase: garden
  fulllivingroom: room
  kitchencounter: counter
  kitchenlego: kitchen
  officebonsai: bonsai
  dr_johnson: drjohnson
